// A model whose type is erased. This is where hot code meets cold: a model is a template, and all
// that trains, saves and serves it is compiled once, against this interface. A virtual call for
// each batch costs nothing. Each task's interface adds to it, and has an Adapter that finds what a
// model's type offers.
#pragma once

#include <algorithm>
#include <any>
#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <typeinfo>
#include <utility>
#include <vector>

#include "hgnn/core/fields.hpp"
#include "hgnn/models/hooks.hpp"

namespace hgnn {

/// The options of any model.
class ModelOptions {
public:
    ModelOptions() = default;

    template <class Options>
        requires(!std::same_as<Options, ModelOptions>) && HasFields<Options>
    ModelOptions(Options options)
        : value_(std::move(options)), members_([](std::any& own) {
              return detail::members_of(*std::any_cast<Options>(&own));
          }) {}

    /// Null if they are of another type.
    template <HasFields Options>
    [[nodiscard]] const Options* get_if() const {
        return std::any_cast<Options>(&value_);
    }
    template <HasFields Options>
    [[nodiscard]] Options& get() {
        return std::any_cast<Options&>(value_);
    }
    template <HasFields Options>
    [[nodiscard]] const Options& get() const {
        return std::any_cast<const Options&>(value_);
    }

    [[nodiscard]] bool empty() const { return !value_.has_value(); }
    [[nodiscard]] const std::type_info& type() const { return value_.type(); }
    [[nodiscard]] std::vector<detail::Field> members() {
        return empty() ? std::vector<detail::Field>() : members_(value_);
    }

    static void visit_fields(ModelOptions& self, const detail::FieldList& list) {
        std::ranges::copy(self.members(), std::back_inserter(*list.all));
    }

    std::string_view model{};  ///< its name, which tells apart models whose options have one type

private:
    std::any value_;
    std::vector<detail::Field> (*members_)(std::any&) = nullptr;
};

/// What is known of a model's type without a model. docs/interfaces.md names the member behind
/// each.
struct ModelTraits {
    UsualTraining training{};
    Index batch_size = 0;         ///< 0 leaves it to the task
    Index queries_per_epoch = 0;  ///< 0 is all
    bool calibrates = false;
    bool keeps_statistics = false;
    bool shares_statistics = false;  ///< among a team that divides its batches
    bool trains_in_teams = false;
    bool keeps_paths = false;
    bool reads_meta_paths = false;
    bool weighs_relations = false;
    bool propagates = false;
    bool propagates_rows = false;
    bool names_inputs = false;
    bool summarises = false;
    bool learns_vertices = false;
    bool shortlists = false;
    bool explains_links = false;
    bool explains_vertices = false;
};

/// A type of model, as a Registry holds it.
struct ModelKind {
    std::string_view name{};
    ModelTraits traits{};
    ModelOptions options{};  ///< their defaults
    /// Where those are a paper's: turns them into the ones that hgnn plans with.
    void (*improve)(ModelOptions&) = nullptr;
    Index planned_batch_size = 0;

    virtual ~ModelKind() = default;
};

namespace detail {

/// A value that only the model that made it can read.
class Opaque {
public:
    Opaque() = default;

    /// `source` is whatever it refers to that nobody else holds.
    template <class T>
    static Opaque of(T value, std::shared_ptr<const void> source = nullptr) {
        Opaque made;
        made.source_ = std::move(source);
        made.value_ = std::make_shared<T>(std::move(value));
        made.type_ = &typeid(T);
        return made;
    }

    template <class T>
    [[nodiscard]] T& as() const {
        require(type_ != nullptr && *type_ == typeid(T), "the batch was not made by this model");
        return *static_cast<T*>(value_.get());
    }

    /// Makes it if there is none yet.
    template <std::default_initializable T>
    T& state() {
        if (!value_) {
            value_ = std::make_shared<T>();
            type_ = &typeid(T);
        }
        return as<T>();
    }

    explicit operator bool() const { return value_ != nullptr; }

private:
    std::shared_ptr<const void> source_;
    std::shared_ptr<void> value_;
    const std::type_info* type_ = nullptr;
};

}  // namespace detail

/// It is a Model, and has every hook. One that the model behind it lacks does nothing.
template <Real Number>
class Module {
public:
    using Scalar = Number;
    using Batch = detail::Opaque;

    struct State {
        detail::Opaque own;
        Matrix<Scalar> outputs;  ///< of a model whose own do not last, or have the other precision
    };

    std::string_view name{};
    ModelTraits traits{};

    virtual ~Module() = default;

    virtual ConstMatrixRef<Scalar> forward(const Batch& batch, const Pass& pass,
                                           State& state) const = 0;
    virtual void backward(const Batch& batch, State& state,
                          const ConstMatrixRef<Scalar>& gradient) = 0;
    virtual void calibrate(const Batch& batch) = 0;
    virtual double penalise(const Batch& batch) = 0;
    virtual void after_step(State& state) = 0;
    [[nodiscard]] virtual Matrix<Scalar> embeddings(const State& state) const = 0;
    [[nodiscard]] virtual double threshold() const = 0;
    [[nodiscard]] virtual std::vector<std::pair<std::string, double>> channel_weights() const = 0;
    [[nodiscard]] virtual ModelOptions options() const = 0;
    [[nodiscard]] virtual std::vector<Parameter<Scalar>*> weights() const = 0;

    /// The model behind it, or null if that is no M.
    template <Model M>
    [[nodiscard]] const M* as() const {
        return static_cast<const M*>(model_if(typeid(M)));
    }

    static void visit_parameters(auto& self, const auto& visit) {
        for (Parameter<Scalar>* parameter : self.weights()) {
            visit(*parameter);
        }
    }

private:
    [[nodiscard]] virtual const void* model_if(const std::type_info& type) const = 0;
};

/// The kind of a model for the task whose erased models are an `Interface`.
template <class Interface>
struct KindFor : ModelKind {
    std::shared_ptr<Interface> (*make)(const typename Interface::Shape&,
                                       const ModelOptions&) = nullptr;
};

/// Takes over a model.
template <class Interface, Model M>
std::shared_ptr<Interface> erase_type(M model) {
    return std::make_shared<typename Interface::template Adapter<M>>(
        std::make_shared<M>(std::move(model)));
}

/// Refers to a model of any type that the interface can stand for, or to one that is erased
/// already.
template <class Interface>
class ModelRef {
public:
    template <Model M>
    ModelRef(const M& model) {
        // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): only `fit` changes it.
        std::shared_ptr<M> borrowed(std::shared_ptr<void>(), const_cast<M*>(&model));
        if constexpr (std::derived_from<M, Interface>) {
            module_ = std::move(borrowed);
        } else {
            module_ =
                std::make_shared<typename Interface::template Adapter<M>>(std::move(borrowed));
        }
    }

    Interface& operator*() const { return *module_; }
    Interface* operator->() const { return module_.get(); }

private:
    std::shared_ptr<Interface> module_;
};

}  // namespace hgnn
