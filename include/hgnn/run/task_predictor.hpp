// Answers from a run, for any task and model.
#pragma once

#include <concepts>
#include <memory>
#include <numeric>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/run/serving.hpp"
#include "hgnn/run/task.hpp"

namespace hgnn {

/// A task that can answer. Its `Serving` holds one `Data`, encoded as in training, and is made by
/// Serving(task, model, data, PredictorOptions). It has size() examples, and example(id) is the
/// number of one, or throws. answers(task, model, numbers) returns an `Answer` for each.
template <class T>
concept ServedTask = Task<T> && requires(const typename T::Serving& serving, std::string_view id) {
    typename T::Answer;
    { serving.size() } -> std::convertible_to<Index>;
    { serving.example(id) } -> std::convertible_to<Vertex>;
};

/// A TaskRun applied to data that training need not have seen. It is immutable, so any number of
/// threads may call it at once.
template <class R>
    requires ServedTask<typename R::TaskType>
class TaskPredictor {
public:
    using TaskType = typename R::TaskType;
    using Answer = typename TaskType::Answer;

    // NOLINTNEXTLINE(performance-unnecessary-value-param): most tasks keep the data.
    TaskPredictor(R run, typename TaskType::Data data, const PredictorOptions& options = {})
        : run_(std::make_shared<const R>(std::move(run))) {
        if constexpr (BuiltInTask<TaskType>) {
            serving_ = serve(run_, std::move(data), options);
        } else {
            serving_ = std::make_shared<const typename TaskType::Serving>(*run_, run_->model,
                                                                          std::move(data), options);
        }
    }

    [[nodiscard]] const R& run() const { return *run_; }
    [[nodiscard]] const auto& serving() const { return *serving_; }

    /// The answer for one example, with the same bits as among any others.
    [[nodiscard]] Answer predict(std::string_view id) const {
        const Vertex example = serving_->example(id);
        return std::move(predict(std::span(&example, 1)).front());
    }

    /// The answers for the examples with these numbers.
    [[nodiscard]] std::vector<Answer> predict(std::span<const Vertex> examples) const {
        if constexpr (BuiltInTask<TaskType>) {
            return serving_->predict(examples);
        } else {
            return serving_->answers(*run_, run_->model, examples);
        }
    }

    /// The answers for all examples, in their order.
    [[nodiscard]] std::vector<Answer> predict_all() const {
        if constexpr (BuiltInTask<TaskType>) {
            return serving_->predict_all();
        } else {
            std::vector<Vertex> examples(serving_->size());
            std::iota(examples.begin(), examples.end(), 0);
            return predict(examples);
        }
    }

protected:
    void apply(const GraphUpdate& update) {
        serving_ =
            std::static_pointer_cast<const typename TaskType::Serving>(serving_->updated(update));
    }

private:
    std::shared_ptr<const R> run_;
    std::shared_ptr<const typename TaskType::Serving> serving_;
};

}  // namespace hgnn
