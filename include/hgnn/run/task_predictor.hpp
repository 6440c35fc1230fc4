// Answers from a run, for any task and model.
#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/graph/timeline.hpp"
#include "hgnn/run/task.hpp"

namespace hgnn {

struct PredictorOptions {
    std::size_t memory_budget = default_memory_budget;  ///< for the relations of one call
    bool strict = false;  ///< refuse data whose types are not those of the run
    /// For forecasts, and links with times: the time of the answers. Without it, just after the
    /// last row of the data.
    std::optional<Time> at{};
    /// For vertices, with the path model: compute the channels of all at the start, so that each
    /// answer is quick. If not, each call computes its own, which suits a few answers.
    bool precompute = true;
};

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
    using Data = typename R::TaskType::Data;
    using Serving = typename R::TaskType::Serving;
    using Answer = typename R::TaskType::Answer;

    TaskPredictor(R run, Data data, const PredictorOptions& options = {});

    [[nodiscard]] const R& run() const { return *run_; }
    [[nodiscard]] const Serving& serving() const { return serving_; }

    /// The answer for one example, with the same bits as among any others.
    [[nodiscard]] Answer predict(std::string_view id) const {
        const Vertex example = serving_.example(id);
        return std::move(predict(std::span(&example, 1)).front());
    }

    /// The answers for the examples with these numbers.
    [[nodiscard]] std::vector<Answer> predict(std::span<const Vertex> examples) const;

    /// The answers for all examples, in their order.
    [[nodiscard]] std::vector<Answer> predict_all() const {
        std::vector<Vertex> examples(serving_.size());
        std::iota(examples.begin(), examples.end(), 0);
        return predict(examples);
    }

protected:
    /// The same run on other data.
    TaskPredictor(const TaskPredictor& other, Serving serving)
        : run_(other.run_), serving_(std::move(serving)) {}

private:
    static std::shared_ptr<const R> share(R&& run, const PredictorOptions& options);

    std::shared_ptr<const R> run_;
    Serving serving_;
};

// These are defined outside the class, and so are not inline, so that hgnn::compiled can have them.

template <class R>
    requires ServedTask<typename R::TaskType>
std::shared_ptr<const R> TaskPredictor<R>::share(R&& run, const PredictorOptions& options) {
    detail::visit_model(run.model, [&]<class M>([[maybe_unused]] M& model) {
        if constexpr (hooks::TakesBudget<M>) {
            model.set_memory_budget(options.memory_budget);
        }
    });
    return std::make_shared<const R>(std::move(run));
}

template <class R>
    requires ServedTask<typename R::TaskType>
TaskPredictor<R>::TaskPredictor(R run, Data data, const PredictorOptions& options)
    : run_(share(std::move(run), options)),
      serving_(detail::visit_model(run_->model, [&](const auto& model) {
          return Serving(*run_, model, std::move(data), options);
      })) {}

template <class R>
    requires ServedTask<typename R::TaskType>
auto TaskPredictor<R>::predict(std::span<const Vertex> examples) const -> std::vector<Answer> {
    return detail::visit_model(
        run_->model, [&](const auto& model) { return serving_.answers(*run_, model, examples); });
}

}  // namespace hgnn
