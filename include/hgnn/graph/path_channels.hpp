// What the path model knows of a vertex: one row, made of channels.
//
//     self             its own features
//     PATH             the mean of the features at the end of a path
//     PATH (labels)    the mean of the known labels there, if the path returns to its start's type
//     COLUMN (labels)  the mean of the known labels in its category, for a column with very many
//     path counts      log(1 + the number of paths), for each path
//
// A returning path would carry a vertex's own label back to it. Subtracting that echo needs the
// diagonal of the path's matrix, and leaves the label in the rounding errors. So the known vertices
// are dealt into folds instead, and those of a fold get what arrives when the whole fold is hidden.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/dense.hpp"
#include "hgnn/core/digest.hpp"
#include "hgnn/core/random.hpp"
#include "hgnn/graph/category_labels.hpp"
#include "hgnn/graph/features.hpp"
#include "hgnn/graph/known_labels.hpp"
#include "hgnn/graph/path_sums.hpp"

namespace hgnn::detail {

struct ChannelOptions {
    Index classes = 0;    // 0 leaves the labels out
    Index max_width = 0;  // 0 is no limit
    Index folds = 2;
    std::uint64_t seed = 0;
    std::vector<std::string> category_columns{};
    std::vector<Index> dropped{};  // places among all the channels; only those of paths can go
};

struct Channel {
    enum class Kind : std::uint8_t { self, features, labels, category, counts };

    Kind kind;
    Index path;  // -1 for self, category and counts
    Index first;
    Index width;
    std::string column;  // of a category
};

class PathChannels {
public:
    using Kind = Channel::Kind;

    PathChannels(RelationPaths paths, std::vector<Index> widths, const ChannelOptions& options)
        : paths_(std::move(paths)), widths_(std::move(widths)), options_(options) {
        require(paths_.size() > 0, "the relation set is empty: no edge touches its vertex type");
        require(std::ssize(widths_) == paths_.schema().vertex_type_count(),
                "shape mismatch: ", widths_.size(), " feature widths for ",
                paths_.schema().vertex_type_count(), " vertex types");
        require(options.max_width >= 0, "`max_width` must not be negative, got ",
                options.max_width);
        require_between(options.folds, 2, 1000, "the number of folds");
        add(Kind::self, -1, narrowed(widths_[type()]));
        for (Index n = 0; n < paths_.size(); ++n) {
            require(paths_.from(n) == type(),
                    "the path model needs relations that all start at the labelled type");
            add(Kind::features, n, narrowed(widths_[paths_.to(n)]));
            add(Kind::labels, n, paths_.to(n) == type() ? narrowed(options.classes) : 0);
        }
        for (const std::string& column : options.category_columns) {
            add(Kind::category, -1, options.classes > 0 ? category_width() + 1 : 0, column);
        }
        add(Kind::counts, -1, paths_.size());
    }

    [[nodiscard]] const RelationPaths& paths() const { return paths_; }
    [[nodiscard]] const std::vector<Index>& feature_widths() const { return widths_; }
    [[nodiscard]] const std::vector<Channel>& all() const { return channels_; }
    [[nodiscard]] Index type() const { return paths_.from(0); }
    [[nodiscard]] Index width() const { return width_; }

    /// Covers everything that compute() depends on, apart from its arguments.
    [[nodiscard]] std::uint64_t key() const {
        Digest digest;
        for (const std::string& path : paths_.names()) {
            digest.add(path);
        }
        for (const std::string& column : options_.category_columns) {
            digest.add(column);
        }
        digest.add(widths_).add(options_.classes).add(options_.max_width).add(options_.folds);
        return digest.add(options_.seed).add(options_.dropped).value();
    }

    [[nodiscard]] std::string name(const Channel& channel) const {
        if (channel.kind == Kind::category) {
            return channel.column + " (labels)";
        }
        if (channel.path < 0) {
            return channel.kind == Kind::self ? "self" : "path counts";
        }
        return paths_.name(channel.path) + (channel.kind == Kind::labels ? " (labels)" : "");
    }

    /// The vertices of type() x width().
    template <Real Scalar>
    [[nodiscard]] Matrix<Scalar> compute(const HeteroGraph& graph, const Features<Scalar>& features,
                                         const KnownLabels& known) const {
        require_schema(graph, paths_.schema());
        features.check(graph);
        Matrix<Scalar> out(graph.vertex_count(type()), width_);
        for (Index end = 0; end < features.types(); ++end) {
            require(features[end].cols() == widths_[end], "shape mismatch: the features of '",
                    paths_.schema().vertex_types()[end], "' are ", features[end].cols(),
                    " wide and the model expects ", widths_[end]);
            if (narrowed(widths_[end]) == widths_[end]) {
                fill_features<Scalar>(graph, end, features[end], out);
            } else {
                Matrix<Scalar> projected(features[end].rows(), options_.max_width);
                multiply<Scalar>(projected, features[end],
                                 projection<Scalar>(widths_[end], options_.max_width, end));
                fill_features<Scalar>(graph, end, projected, out);
            }
            fill_counts(graph, end, out);
        }
        if (options_.classes > 0) {
            fill_labels(graph, features, known, out);
        }
        return out;
    }

    /// The vertices that one vertex's channel is a mean of, with their weights.
    [[nodiscard]] std::vector<std::pair<TypedVertex, double>> sources(const HeteroGraph& graph,
                                                                      const KnownLabels& known,
                                                                      const Channel& channel,
                                                                      Vertex vertex) const {
        std::vector<std::pair<TypedVertex, double>> found;
        if (channel.kind == Kind::self) {
            found.emplace_back(TypedVertex{type(), vertex}, 1);
        }
        if (channel.path < 0) {
            return found;
        }
        const IdTable& ids = graph.ids(type());
        const Index own_fold = fold_of(known, ids[vertex]);
        const auto seen = [&](Vertex other) {
            const Index fold = fold_of(known, ids[other]);
            return fold != own_fold && fold != options_.folds;
        };
        const auto weights = walk_probabilities(graph, paths_[channel.path], vertex);
        double total = 0;
        for (Vertex other = 0; other < std::ssize(weights); ++other) {
            if (weights[other] > 0 && (channel.kind == Kind::features || seen(other))) {
                found.emplace_back(TypedVertex{paths_.to(channel.path), other}, weights[other]);
                total += weights[other];
            }
        }
        for (auto& source : found) {
            source.second /= total;
        }
        return found;
    }

private:
    void add(Kind kind, Index path, Index width, const std::string& column = "") {
        if (width == 0) {
            return;
        }
        const Index place = offered_++;
        if (path < 0 || std::ranges::count(options_.dropped, place) == 0) {
            channels_.push_back({kind, path, width_, width, column});
            width_ += width;
        }
    }

    /// -1 if the channel was dropped.
    [[nodiscard]] Index first_column(Kind kind, Index path) const {
        const auto found = std::ranges::find_if(
            channels_, [&](const Channel& c) { return c.kind == kind && c.path == path; });
        return found != channels_.end() ? found->first : -1;
    }

    [[nodiscard]] Index narrowed(Index width) const {
        return options_.max_width > 0 ? std::min(width, options_.max_width) : width;
    }

    /// The sums of all categories are held at once, so the width is limited even without a budget.
    [[nodiscard]] Index category_width() const {
        return std::min<Index>(narrowed(options_.classes), 128);
    }

    /// Random signs, which keep inner products on average (Achlioptas, 2003).
    template <Real Scalar>
    [[nodiscard]] Matrix<Scalar> projection(Index width, Index narrow, Index stream) const {
        Random random(derive_seed(options_.seed, stream));
        const Scalar size = 1 / std::sqrt(static_cast<Scalar>(narrow));
        Matrix<Scalar> signs(width, narrow);
        std::generate_n(signs.data(), signs.size(),
                        [&] { return random.below(2) == 0 ? size : -size; });
        return signs;
    }

    /// Vertices without a known label are in one more fold, which hides nothing.
    [[nodiscard]] Index fold_of(const KnownLabels& known, std::string_view id) const {
        return known.ids().find(id)
                   ? Random(Digest().add(options_.seed).add(id).value()).below(options_.folds)
                   : options_.folds;
    }

    template <Real Scalar>
    void fill_features(const HeteroGraph& graph, Index end, const ConstMatrixRef<Scalar>& values,
                       Matrix<Scalar>& out) const {
        constexpr Index at_once = 128;  // columns, which bounds the memory of the steps between
        if (end == type()) {
            out.leftCols(values.cols()) = values;
        }
        for (Index first = 0; first < values.cols(); first += at_once) {
            const Index count = std::min(at_once, values.cols() - first);
            pull_along<Scalar>(graph, paths_, end, values.middleCols(first, count), EachStep::mean,
                               [&](Index n, const ConstMatrixRef<Scalar>& means) {
                                   if (const Index at = first_column(Kind::features, n); at >= 0) {
                                       out.middleCols(at + first, count) = means;
                                   }
                               });
        }
    }

    template <Real Scalar>
    void fill_counts(const HeteroGraph& graph, Index end, Matrix<Scalar>& out) const {
        const Matrix<Scalar> ones = Matrix<Scalar>::Ones(graph.vertex_count(end), 1);
        pull_along<Scalar>(graph, paths_, end, ones, EachStep::sum,
                           [&](Index n, const ConstMatrixRef<Scalar>& counts) {
                               for (Index i = 0; i < out.rows(); ++i) {
                                   out(i, channels_.back().first + n) = std::log1p(
                                       std::min(counts(i, 0), std::numeric_limits<Scalar>::max()));
                               }
                           });
    }

    /// A row for each known vertex: its classes in `width` columns or its number, and a 1.
    template <Real Scalar>
    [[nodiscard]] Matrix<Scalar> label_vectors(const KnownLabels& known, Index width) const {
        const Index classes = options_.classes;
        require(known.outputs() == classes, "shape mismatch: the known labels have ",
                known.outputs(), " classes and the model has ", classes);
        const Matrix<Scalar> codes = width < classes
                                         ? projection<Scalar>(classes, width, -1)
                                         : Matrix<Scalar>(Matrix<Scalar>::Identity(width, width));
        Matrix<Scalar> vectors = Matrix<Scalar>::Zero(known.ids().size(), width + 1);
        for (Index row = 0; row < vectors.rows(); ++row) {
            for (const Vertex label : known.classes().row(row)) {
                vectors.row(row).head(width) += codes.row(label);
            }
            if (!known.numbers().empty()) {
                vectors(row, 0) = static_cast<Scalar>(known.numbers()[row]);
            }
            vectors(row, width) = 1;
        }
        return vectors;
    }

    template <Real Scalar>
    void fill_category(const Channel& channel, const CategoryColumns& columns,
                       const KnownLabels& known, const std::vector<std::vector<Vertex>>& folds,
                       Matrix<Scalar>& out) const {
        const auto members = columns.find(channel.column);
        const auto known_members = known.categories().find(channel.column);
        require(members != columns.end() && known_members != known.categories().end() &&
                    members->second.cols() == known_members->second.cols(),
                "the model reads the categories of the column '", channel.column,
                "', and the features or the known labels lack them");
        std::vector<Index> known_folds(known.ids().size());
        std::ranges::generate(known_folds, [&, row = Index{0}]() mutable {
            return fold_of(known, known.ids()[row++]);
        });
        mean_labels_by_category<Scalar>(label_vectors<Scalar>(known, category_width()),
                                        known_members->second, known_folds, members->second, folds,
                                        out.middleCols(channel.first, channel.width));
    }

    /// A last column of ones beside the labels measures how much of a mean is known. Dividing by
    /// it makes the rows of a hidden fold alike to the others.
    template <Real Scalar>
    void fill_labels(const HeteroGraph& graph, const Features<Scalar>& features,
                     const KnownLabels& known, Matrix<Scalar>& out) const {
        const Index width = narrowed(options_.classes);
        const Matrix<Scalar> vectors = label_vectors<Scalar>(known, width);
        Matrix<Scalar> labels = Matrix<Scalar>::Zero(out.rows(), width + 1);
        const IdTable& ids = graph.ids(type());
        const auto reveal = [&](Vertex vertex) {
            if (const auto row = known.ids().find(ids[vertex])) {
                labels.row(vertex) = vectors.row(*row);
            }
        };
        std::vector<std::vector<Vertex>> folds(options_.folds + 1);
        for (Vertex vertex = 0; vertex < out.rows(); ++vertex) {
            folds[fold_of(known, ids[vertex])].push_back(vertex);
            reveal(vertex);
        }
        for (const std::vector<Vertex>& fold : folds) {
            const auto take = [&](Index n, const ConstMatrixRef<Scalar>& means) {
                const Index first = first_column(Kind::labels, n);
                if (first < 0) {
                    return;
                }
                parallel_rows(std::ssize(fold), width, [&](Index member) {
                    const auto mean = means.row(fold[member]);
                    out.row(fold[member]).segment(first, width) =
                        mean.head(width) /
                        std::max(mean[width], std::numeric_limits<Scalar>::min());
                });
            };
            std::ranges::for_each(fold, [&](Vertex vertex) { labels.row(vertex).setZero(); });
            pull_along<Scalar>(graph, paths_, type(), labels, EachStep::mean, take);
            std::ranges::for_each(fold, reveal);
        }
        for (const Channel& channel : channels_) {
            if (channel.kind == Kind::category) {
                fill_category(channel, features.categories(paths_.schema().vertex_types()[type()]),
                              known, folds, out);
            }
        }
    }

    RelationPaths paths_;
    std::vector<Index> widths_;
    ChannelOptions options_;
    std::vector<Channel> channels_;
    Index width_ = 0;
    Index offered_ = 0;  // channels, the dropped ones too
};

}  // namespace hgnn::detail
