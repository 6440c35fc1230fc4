// What training and serving ask of a model that ranks the candidates of a list.
#pragma once

#include <concepts>
#include <memory>
#include <utility>
#include <vector>

#include "hgnn/inputs/list_shape.hpp"
#include "hgnn/models/adapter.hpp"

namespace hgnn {

/// Some rows of a matrix of inputs, to which it refers.
template <Real Scalar>
struct InputRows {
    const Matrix<Scalar>* inputs = nullptr;
    std::vector<Vertex> rows{};
};

/// It gives one logit for each row. usual_inputs() is the mean row of training.
template <class M>
concept ListModel =
    SavedModel<M, ListShape> && std::same_as<typename M::Batch, InputRows<typename M::Scalar>> &&
    requires(const M& model) {
        { model.usual_inputs() } -> std::same_as<const Matrix<typename M::Scalar>&>;
    };

namespace detail {

template <ListModel M>
class ListAdapter;

}  // namespace detail

/// A ListModel whose type is erased.
class ListModule : public Module<float> {
public:
    using Shape = ListShape;
    template <ListModel M>
    using Adapter = detail::ListAdapter<M>;

    [[nodiscard]] virtual const Matrix<float>& usual_inputs() const = 0;
};

using ListKind = KindFor<ListModule>;

template <ListModel M>
std::shared_ptr<ListKind> list_kind() {
    auto kind = std::make_shared<ListKind>();
    detail::describe_kind<ListModule, M>(*kind);
    return kind;
}

namespace detail {

template <ListModel M>
class ListAdapter final : public Adapter<ListModule, M> {
public:
    explicit ListAdapter(std::shared_ptr<M> own)
        : detail::Adapter<ListModule, M>(std::move(own), own_traits()) {}

    static ModelTraits own_traits() { return common_traits<M>(); }

    [[nodiscard]] const Matrix<float>& usual_inputs() const override {
        return this->model().usual_inputs();
    }
};

}  // namespace detail
}  // namespace hgnn
