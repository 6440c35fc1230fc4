// The operations of one forward pass, with their shapes, and the parameters that they ask for. It
// holds no numbers: on its own it finds a model's parameters, and Tape adds the arithmetic.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "hgnn/core/error.hpp"
#include "hgnn/nn/net.hpp"

namespace hgnn::nn {
template <Real Scalar>
class Call;
}  // namespace hgnn::nn

namespace hgnn::detail {

struct TapeBatch;

/// What the rows of a tensor stand for. `owner` tells apart layers, and blocks of edges.
struct RowSpace {
    enum class Of : std::uint8_t { parameter, vertices, ends, neighbors, edges, graphs };

    Of of = Of::parameter;
    const void* owner = nullptr;
    Index count = 0;

    bool operator==(const RowSpace&) const = default;

    [[nodiscard]] const char* name() const {
        constexpr std::array names = {"a parameter",
                                      "the vertices of a layer",
                                      "the vertices with an edge of one type",
                                      "some neighbours",
                                      "some edges",
                                      "graphs"};
        return names[static_cast<std::size_t>(of)];
    }
};

/// The values that an operation's backward pass reads. The others' memory is used again.
enum class Reads : std::uint8_t {
    nothing,
    output,
    other_input,  ///< of its first two inputs, each for the gradient of the other
    all,          ///< unless the operation says otherwise
};

/// A type of operation. Its passes get the bytes of one object of that type.
struct OperationTable {
    template <Real Scalar>
    using Passes = std::array<void (*)(const void*, nn::Call<Scalar>&), 2>;

    const char* name;
    Reads reads;
    std::tuple<Passes<float>, Passes<double>> passes;
};

template <class Operation, Real Scalar>
inline constexpr OperationTable::Passes<Scalar> passes_of = {
    [](const void* own, nn::Call<Scalar>& call) {
        std::launder(static_cast<const Operation*>(own))->forward(call);
    },
    [](const void* own, nn::Call<Scalar>& call) {
        std::launder(static_cast<const Operation*>(own))->backward(call);
    }};

template <class Operation>
constexpr Reads reads_of() {
    if constexpr (requires { Reads{Operation::reads}; }) {
        return Operation::reads;
    }
    return Reads::all;
}

template <class Operation>
inline constexpr OperationTable table_of{
    Operation::name,
    reads_of<Operation>(),
    {passes_of<Operation, float>, passes_of<Operation, double>}};

inline constexpr std::size_t most_operation_bytes = 64;

/// Something that a forward pass asks the model to hold.
struct Declaration {
    enum class What : std::uint8_t { parameter, batch_norm, input, edge_type };

    What what = What::parameter;
    Index rows = 0;
    Index cols = 0;  ///< for an edge type, of its result
    nn::Start start = nn::Start::glorot;
    double dropout = 0;  ///< of the input
    std::string name{};  ///< as it was given
    std::string full_name{};
    Index number = 0;  ///< among those of its kind; for an edge type, the declaration after its own
};

/// What a forward pass reads. A batch leaves out the rest.
struct TapeNeeds {
    bool layers = false;
    bool all_edges = false;
    bool edge_rows = false;  ///< it has vectors with a row for each edge
    bool weights = false;
    bool features = false;  ///< or ages, or types
};

/// What a model is, apart from its numbers.
struct TapeLayout {
    nn::Options options{};
    Index outputs = 0;
    Index vertex_types = 1;
    std::vector<std::string> steps{};  ///< their names
    std::vector<Declaration> declarations{};
    TapeNeeds needs{};
};

class Recording {
public:
    struct Node {
        const OperationTable* table = nullptr;  ///< null for a parameter
        alignas(std::max_align_t) std::array<std::byte, most_operation_bytes> operation{};
        std::vector<int> inputs{};
        RowSpace rows{};
        Index cols = 0;
        Index parameter = -1;
        bool learns = false;  ///< it depends on a parameter, and so has a gradient
    };

    Recording() = default;
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;
    ~Recording() = default;

    /// Begins the pass that fills in the layout.
    void declare(TapeLayout& layout, const TapeBatch& batch) {
        begin(layout, batch, true);
        declared_ = &layout;
    }

    [[nodiscard]] const TapeLayout& layout() const { return *layout_; }
    [[nodiscard]] const TapeBatch& batch() const { return *batch_; }
    [[nodiscard]] bool training() const { return training_; }
    [[nodiscard]] std::span<const nn::Layer> layers() const { return layers_; }

    [[nodiscard]] const Node& node(nn::Tensor tensor) const {
        require(tensor.tape == this && tensor.node >= 0 && tensor.node < size_,
                "the tensor is empty, or from another pass");
        return nodes_[tensor.node];
    }

    template <class Operation>
    nn::Tensor add(const Operation& operation, std::span<const nn::Tensor> inputs, RowSpace rows,
                   Index cols) {
        static_assert(
            std::is_trivially_copyable_v<Operation> && sizeof(Operation) <= most_operation_bytes,
            "an operation holds a few plain values; Call::kept() holds the rest");
        Node& made = next_node(inputs, rows, cols);
        made.table = &table_of<Operation>;
        made.learns = made.learns || requires { requires Operation::learns; };
        ::new (made.operation.data()) Operation(operation);
        return finish_node();
    }

    nn::Tensor add_parameter(std::string_view name, const char* ending, Index rows, Index cols,
                             nn::Start start) {
        const Index number = take({Declaration::What::parameter, rows, cols, start}, name, ending);
        Node& made = next_node({}, {RowSpace::Of::parameter, nullptr, rows}, cols);
        made.parameter = number;
        made.learns = true;
        return finish_node();
    }

    /// Returns its number. A name that is met again gets a count after it.
    Index take(Declaration wanted, std::string_view name, const char* ending = "") {
        if (declared_ != nullptr) {
            const Index earlier = names_[concat(scope_, name, ending)]++;
            wanted.name = name;
            wanted.full_name =
                concat(scope_, name, earlier > 0 ? concat('.', earlier) : "", ending);
            wanted.number = counts_[wanted.what]++;
            declared_->declarations.push_back(wanted);
        }
        const auto& all = layout_->declarations;
        require_same(cursor_ < std::ssize(all) && all[cursor_].what == wanted.what &&
                     all[cursor_].name == name && all[cursor_].rows == wanted.rows &&
                     (wanted.cols < 0 || all[cursor_].cols == wanted.cols));
        return all[cursor_++].number;
    }

    void need(bool TapeNeeds::* part) {
        if (declared_ != nullptr) {
            declared_->needs.*part = true;
        }
        require_same(layout_->needs.*part);
    }

    /// Calls result() for the parameters of one edge type, or passes over them if the batch has no
    /// such edge. Returns the width of the result.
    Index within_edge_type(Index kind, bool present, const std::invocable auto& result) {
        const Index own = cursor_;
        take({Declaration::What::edge_type, kind, -1}, "");
        if (declared_ != nullptr) {
            const std::string outer =
                std::exchange(scope_, concat(scope_, layout_->steps[kind], '.'));
            const Index cols = node(result()).cols;
            scope_ = outer;
            declared_->declarations[own].cols = cols;
            declared_->declarations[own].number = cursor_;
        } else if (present) {
            result();
        }
        cursor_ = layout_->declarations[own].number;
        return layout_->declarations[own].cols;
    }

    /// A number for each random mask of a pass.
    Index next_mask() { return masks_++; }

    std::vector<nn::Tensor> pending;  ///< a stack of results that wait to be added up

protected:
    void begin(const TapeLayout& layout, const TapeBatch& batch, bool training) {
        layout_ = &layout;
        batch_ = &batch;
        training_ = training;
        size_ = 0;
        cursor_ = masks_ = 0;
        pending.clear();
        layers_.clear();
        for (Index n = 0; n < layout.options.layers; ++n) {
            layers_.push_back({this, n});
        }
    }

    [[nodiscard]] int size() const { return size_; }
    [[nodiscard]] const Node& at(int number) const { return nodes_[number]; }

private:
    static void require_same(bool same) {
        require(same,
                "a forward pass must ask for the same parameters and edges, in the same order, for "
                "every batch");
    }

    /// The nodes of earlier passes are used again, with their memory.
    Node& next_node(std::span<const nn::Tensor> inputs, RowSpace rows, Index cols) {
        nodes_.resize(std::max<std::size_t>(nodes_.size(), size_ + 1));
        Node& made = nodes_[size_];
        made.inputs.clear();
        made.learns = false;
        for (const nn::Tensor input : inputs) {
            made.learns = node(input).learns || made.learns;
            made.inputs.push_back(input.node);
        }
        made.table = nullptr;
        made.rows = rows;
        made.cols = cols;
        made.parameter = -1;
        return made;
    }

    nn::Tensor finish_node() { return {this, size_++}; }

    const TapeLayout* layout_ = nullptr;
    const TapeBatch* batch_ = nullptr;
    bool training_ = false;
    std::vector<Node> nodes_;
    int size_ = 0;
    Index cursor_ = 0;  // the next declaration
    Index masks_ = 0;
    std::vector<nn::Layer> layers_;

    TapeLayout* declared_ = nullptr;  // these four serve the pass that declares
    std::string scope_;
    std::map<std::string, Index> names_;
    std::map<Declaration::What, Index> counts_;
};

inline const Recording::Node& node_of(nn::Tensor tensor) {
    require(tensor.tape != nullptr, "the tensor is empty");
    return tensor.tape->node(tensor);
}

/// An operation whose result has the rows of its first input.
template <class Operation>
nn::Tensor record(const Operation& operation, std::initializer_list<nn::Tensor> inputs,
                  Index cols) {
    const RowSpace rows = node_of(*inputs.begin()).rows;
    return inputs.begin()->tape->add(operation, inputs, rows, cols);
}

inline void require_rows(nn::Tensor tensor, const RowSpace& wanted, const char* operation) {
    const RowSpace given = node_of(tensor).rows;
    require(given == wanted, "`", operation, "` needs the rows of ", wanted.name(),
            ", and got those of ", given.of == wanted.of ? "others" : given.name(),
            given.of == RowSpace::Of::vertices
                ? "; own() picks the rows of a layer's output, or of some edges' vertices"
                : "");
}

}  // namespace hgnn::detail
