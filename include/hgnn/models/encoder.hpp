// A vertex model of any type, as a part of another model.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "hgnn/models/vertex_module.hpp"

namespace hgnn::detail {

/// Which vertex model, and its options. The fields are that model's.
template <Real Scalar>
struct EncoderOptions {
    std::shared_ptr<const VertexKind<Scalar>> kind{};
    ModelOptions own{};

    static void visit_fields(auto& self, const auto& visit) {
        ModelOptions::visit_fields(self.own, visit);
    }
};

/// It is copied as a model is, with its parameters.
template <Real Scalar>
class Encoder {
public:
    Encoder(VertexShape shape, EncoderOptions<Scalar> options)
        : shape_(std::move(shape)),
          options_(std::move(options)),
          model_(options_.kind->make(shape_, options_.own)) {}

    Encoder(const Encoder& other) : Encoder(other.shape_, other.options_) {
        const auto given = other->weights();
        for (std::size_t n = 0; Parameter<Scalar> * parameter : model_->weights()) {
            *parameter = *given[n++];
        }
    }
    Encoder(Encoder&&) noexcept = default;

    VertexModule<Scalar>* operator->() const { return model_.get(); }
    VertexModule<Scalar>& operator*() const { return *model_; }

private:
    VertexShape shape_;
    EncoderOptions<Scalar> options_;
    std::shared_ptr<VertexModule<Scalar>> model_;
};

}  // namespace hgnn::detail
