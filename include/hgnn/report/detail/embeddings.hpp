// The report's view of the embeddings, on their first two principal components.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "hgnn/core/ordering.hpp"
#include "hgnn/core/random.hpp"
#include "hgnn/core/relation.hpp"
#include "hgnn/ops/dense.hpp"
#include "hgnn/report/svg.hpp"

namespace hgnn::detail {

struct PrincipalPlane {
    Matrix<double> points{};                 ///< rows x 2
    std::array<double, 2> variance_share{};  ///< of each axis; 0 if all rows are equal
};

/// Power iteration on X^T X, for the centred rows X, finds the axis v. Then X v are the
/// coordinates, and X - X v v^T is left for the next axis. Convergence is slow only where two axes
/// have nearly the same variance, and then any mixture of them shows as much.
inline PrincipalPlane principal_plane(Matrix<double> rows) {
    constexpr int iterations = 200;
    rows.rowwise() -= rows.colwise().mean().eval();
    const double total = rows.squaredNorm();
    PrincipalPlane plane{.points = Matrix<double>(rows.rows(), 2)};
    Matrix<double> scatter(rows.cols(), rows.cols());
    Matrix<double> axis(rows.cols(), 1);
    Matrix<double> next(rows.cols(), 1);
    Matrix<double> along(rows.rows(), 1);
    Random random(0);
    for (Index component = 0; component < 2; ++component) {
        multiply<double>(scatter, rows, rows, {.transpose_left = true});
        std::generate_n(axis.data(), axis.size(), [&] { return random.normal(); });
        for (int n = 0; n < iterations; ++n) {
            multiply<double>(next, scatter, axis);
            axis = next.normalized();  // which leaves a zero vector as it is
        }
        multiply<double>(along, rows, axis);
        plane.points.col(component) = along;
        plane.variance_share[component] = total > 0 ? along.squaredNorm() / total : 0;
        axis = -axis;
        multiply<double>(rows, along, axis, {.transpose_right = true, .accumulate = true});
    }
    return plane;
}

/// Ten colours in three shapes go to the thirty largest classes, and the others share a grey.
class ClassMarks {
public:
    explicit ClassMarks(const Relation<>& truth) : sizes_(truth.cols()), ranks_(truth.cols()) {
        for (const Vertex label : truth.columns()) {
            ++sizes_[label];
        }
        by_size_.resize(truth.cols());
        std::iota(by_size_.begin(), by_size_.end(), 0);
        sort_descending(by_size_, [&](Vertex c) { return sizes_[c]; });
        for (Index rank = 0; const Vertex label : by_size_) {
            ranks_[label] = rank++;
        }
    }

    /// Of several classes, the rarest that has a mark says most about a vertex.
    [[nodiscard]] Markup mark(std::span<const Vertex> labels, SvgPoint at,
                              const Markup& title = {}) const {
        static constexpr std::array shapes{"m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
                                           "m-2.7-2.7h5.4v5.4h-5.4z", "m0-4l3.8 6.6h-7.6z"};
        Index rank = -1;
        for (const Vertex label : labels) {
            rank = ranks_[label] < marks ? std::max(rank, ranks_[label]) : rank;
        }
        return element("path",
                       {{"d", 'M' + coordinates(at) + shapes[rank < 0 ? 0 : rank / colours]},
                        {"class", rank < 0 ? "other" : concat('c', rank % colours)}},
                       title);
    }

    [[nodiscard]] Markup legend(std::span<const std::string> names) const {
        Markup items;
        const auto add = [&](std::span<const Vertex> labels, std::string_view name) {
            items += element("li", {{"title", name}},
                             element("svg", {{"viewBox", "-6 -4 12 8"}}, mark(labels, {})),
                             fitted(name, 260));
        };
        Index others = 0;
        for (const Vertex label : by_size_) {
            if (sizes_[label] > 0 && ranks_[label] < marks) {
                add(std::array{label}, names[label]);
            } else if (sizes_[label] > 0) {
                ++others;
            }
        }
        if (others > 0) {
            add({}, "other classes (" + grouped(others) + ')');
        }
        return element("ul", {{"class", "legend"}}, items);
    }

private:
    static constexpr Index colours = 10;
    static constexpr Index marks = 3 * colours;

    std::vector<Index> sizes_;
    std::vector<Index> ranks_;
    std::vector<Vertex> by_size_;
};

/// `embeddings` must have rows and columns. Both axes have the same scale, so that distances in
/// the drawing are those in the plane.
inline Markup embedding_view(const Matrix<float>& embeddings, const Relation<>& truth,
                             std::span<const std::string> ids, std::span<const std::string> names) {
    constexpr Index most_points = 3000;
    constexpr SvgBox frame{{22, 1}, {439, 360}};
    require<NumericError>(embeddings.allFinite(), "an embedding in the report is not finite");

    // The random order also keeps one class from being drawn over all the others.
    std::vector<Index> sample(embeddings.rows());
    std::iota(sample.begin(), sample.end(), 0);
    Random(0).shuffle(sample);
    sample.resize(std::min(embeddings.rows(), most_points));
    Matrix<double> rows(std::ssize(sample), embeddings.cols());
    for (Index n = 0; n < rows.rows(); ++n) {
        rows.row(n) = embeddings.row(sample[n]).cast<double>();
    }
    const auto [points, variance_share] = principal_plane(rows);

    const SvgBox range{{points.col(0).minCoeff(), points.col(1).minCoeff()},
                       {points.col(0).maxCoeff(), points.col(1).maxCoeff()}};
    const SvgPoint room = frame.padded(-10).size();
    const double per_pixel = std::max(range.size().x / room.x, range.size().y / room.y);
    const ClassMarks marks(truth);
    Markup dots;
    for (Index n = 0; n < points.rows(); ++n) {
        const auto labels = truth.row(sample[n]);
        std::string title = ids[sample[n]];
        for (const Vertex label : labels) {
            title.append(label == labels.front() ? ": " : ", ").append(names[label]);
        }
        const SvgPoint offset = SvgPoint{points(n, 0), points(n, 1)} - range.centre();
        dots += marks.mark(labels, frame.centre() + offset * (per_pixel > 0 ? 1 / per_pixel : 0),
                           tooltip(title));
    }
    const auto axis_name = [](int number, double share) {
        return concat("component ", number, ", ", with_decimals(100 * share, 1), "% of variance");
    };
    Markup view = drawing(
        {{0, 0}, {440, 384}}, "The embeddings on two principal components",
        element("g", {}, svg_box(frame, "frame"), element("g", {{"class", "dots"}}, dots),
                svg_text({frame.centre().x, 374}, axis_name(1, variance_share[0]), "muted"),
                upright_text({9, frame.centre().y}, axis_name(2, variance_share[1]), "muted")));
    view += marks.legend(names);
    if (embeddings.rows() > most_points) {
        view += caption("A random " + grouped(most_points) + " of " + grouped(embeddings.rows()) +
                        " are drawn.");
    }
    return view;
}

}  // namespace hgnn::detail
