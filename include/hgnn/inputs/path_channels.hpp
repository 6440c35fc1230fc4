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
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/digest.hpp"
#include "hgnn/core/random.hpp"
#include "hgnn/graph/features.hpp"
#include "hgnn/graph/known_labels.hpp"
#include "hgnn/inputs/category_labels.hpp"
#include "hgnn/inputs/path_sums.hpp"
#include "hgnn/ops/dense.hpp"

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
        return compute(graph, features, known, first_vertices(graph.vertex_count(type())));
    }

    /// Those rows of it, with the same bits.
    template <Real Scalar>
    [[nodiscard]] Matrix<Scalar> compute(const HeteroGraph& graph, const Features<Scalar>& features,
                                         const KnownLabels& known,
                                         std::span<const Vertex> vertices) const {
        require_schema(graph, paths_.schema());
        features.check(graph);
        for (const Vertex vertex : vertices) {
            require_in_range(vertex, graph.vertex_count(type()), "vertex");
        }
        const PathSums sums(graph, paths_, vertices);
        Matrix<Scalar> out(std::ssize(vertices), width_);
        ask_for_huge_pages(out.data(), out.size() * sizeof(Scalar));
        for (Index end = 0; end < features.types(); ++end) {
            require(features.width(end) == widths_[end], "shape mismatch: the features of '",
                    paths_.schema().vertex_types()[end], "' are ", features.width(end),
                    " wide and the model expects ", widths_[end]);
            fill_features(sums, vertices, end, features[end], out);
            fill_counts(sums, end, out);
        }
        if (options_.classes > 0) {
            fill_labels(graph, sums, vertices, features, known, out);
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
        LabelFolds folds(known, graph.ids(type()), options_.folds, options_.seed, false);
        const Index own_fold = folds.fold_of(vertex);
        const auto seen = [&](Vertex other) {
            return folds.row_of(other) >= 0 && folds.fold_of(other) != own_fold;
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

    template <Real Scalar>
    void fill_features(const PathSums& sums, std::span<const Vertex> vertices, Index end,
                       const Matrix<Scalar>& values, Matrix<Scalar>& out) const {
        const Index width = narrowed(values.cols());
        const auto signs = random_projection<Scalar>(width < values.cols() ? values.cols() : 0,
                                                     width, derive_seed(options_.seed, end));
        for (Index first = 0; first < width; first += sums.at_once()) {
            const Index count = std::min(sums.at_once(), width - first);
            const auto fill = [&](std::span<const Vertex> rows, MatrixRef<Scalar> to) {
                if (signs.size() > 0) {
                    multiply<Scalar>(to, values, signs.middleCols(first, count),
                                     {.left_rows = rows});
                } else {
                    parallel_rows(to.rows(), count, [&](Index n) {
                        std::copy_n(row_data(values, rows[n]) + first, count, row_data(to, n));
                    });
                }
            };
            if (end == type()) {
                fill(vertices, out.middleCols(first, count));
            }
            sums.pull<Scalar>(end, count, EachStep::mean, fill,
                              [&](Index path, const ConstMatrixRef<Scalar>& means) {
                                  const Index at = first_column(Kind::features, path);
                                  parallel_rows(at >= 0 ? out.rows() : 0, count, [&](Index n) {
                                      std::copy_n(row_data(means, sums.row_for(n)), count,
                                                  row_data(out, n) + at + first);
                                  });
                              });
        }
    }

    template <Real Scalar>
    void fill_counts(const PathSums& sums, Index end, Matrix<Scalar>& out) const {
        sums.pull<Scalar>(
            end, 1, EachStep::sum,
            [](std::span<const Vertex>, MatrixRef<Scalar> to) { to.setOnes(); },
            [&](Index path, const ConstMatrixRef<Scalar>& counts) {
                parallel_rows(out.rows(), 16, [&](Index n) {
                    out(n, channels_.back().first + path) = std::log1p(
                        std::min(counts(sums.row_for(n), 0), std::numeric_limits<Scalar>::max()));
                });
            });
    }

    template <Real Scalar>
    void fill_labels(const HeteroGraph& graph, const PathSums& sums,
                     std::span<const Vertex> vertices, const Features<Scalar>& features,
                     const KnownLabels& known, Matrix<Scalar>& out) const {
        require(known.outputs() == options_.classes, "shape mismatch: the known labels have ",
                known.outputs(), " classes and the model has ", options_.classes);
        const std::uint64_t seed = derive_seed(options_.seed, -1);
        const LabelVectors<Scalar> labels(known, narrowed(options_.classes), seed);
        LabelFolds folds(known, graph.ids(type()), options_.folds, options_.seed,
                         sums.visits_all());
        std::vector<std::vector<Vertex>> by_fold(folds.count());  // places among the vertices
        for (Vertex place = 0; place < out.rows(); ++place) {
            by_fold[folds.fold_of(vertices[place])].push_back(place);
        }
        for (Index fold = 0; fold < folds.count(); ++fold) {
            if (graph.halo || !by_fold[fold].empty()) {
                fill_fold(sums, labels, folds, fold, by_fold[fold], out);
            }
        }
        const CategoryColumns& columns =
            features.categories(paths_.schema().vertex_types()[type()]);
        for (const Channel& channel : channels_) {
            if (channel.kind != Kind::category) {
                continue;
            }
            const auto members = columns.find(channel.column);
            const auto known_members = known.categories().find(channel.column);
            require(members != columns.end() && known_members != known.categories().end() &&
                        members->second.cols() == known_members->second.cols(),
                    "the model reads the categories of the column '", channel.column,
                    "', and the features or the known labels lack them");
            const LabelVectors<Scalar> narrow(known, category_width(), seed);
            for (const std::vector<Vertex>& places : by_fold) {
                if (!places.empty()) {
                    mean_labels_by_category<Scalar>(narrow, known_members->second, members->second,
                                                    folds, vertices, places,
                                                    out.middleCols(channel.first, channel.width));
                }
            }
        }
    }

    /// A last column of ones beside the labels measures how much of a mean is known. Dividing by
    /// it makes the rows of a hidden fold alike to the others.
    template <Real Scalar>
    void fill_fold(const PathSums& sums, const LabelVectors<Scalar>& labels, LabelFolds& folds,
                   Index fold, const std::vector<Vertex>& places, Matrix<Scalar>& out) const {
        for (Index first = 0; first < labels.width(); first += sums.at_once() - 1) {
            const Index count = std::min(sums.at_once() - 1, labels.width() - first);
            const auto fill = [&](std::span<const Vertex> rows, MatrixRef<Scalar> to) {
                to.setZero();
                for (Index n = 0; n < to.rows(); ++n) {
                    if (const Vertex row = folds.row_of(rows[n]);
                        row >= 0 && folds.fold_of_row(row) != fold) {
                        labels.add(row, first, count, row_data(to, n));
                    }
                }
            };
            const auto take = [&](Index path, const ConstMatrixRef<Scalar>& means) {
                const Index at = first_column(Kind::labels, path);
                parallel_rows(at >= 0 ? std::ssize(places) : 0, count, [&](Index n) {
                    const auto mean = means.row(sums.row_for(places[n]));
                    out.row(places[n]).segment(at + first, count) =
                        mean.head(count) /
                        std::max(mean[count], std::numeric_limits<Scalar>::min());
                });
            };
            // Padded to whole packs, which are quicker to store.
            const Index lanes = kernel_register_bytes() / Index{sizeof(Scalar)};
            const Index padded = divide_up(count + 1, lanes) * lanes;
            sums.pull<Scalar>(type(), padded, EachStep::mean, fill, take);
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
