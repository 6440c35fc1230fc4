// Where that which arrived at the shortlisted candidates came from. A sum does not tell a few close
// neighbours from many distant ones, but its 2-norm and its 4-norm do.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/inputs/walk_channels.hpp"

namespace hgnn::detail {

template <Real Scalar>
class WalkSources {
public:
    /// The norms over the vertices before the last step, such as the buyers with like tastes.
    /// `places` has each candidate's row of `out`, or -1.
    void by_last_step(const Walker<Scalar>& walker, const WalkSteps<Scalar>& steps,
                      const RelationPath& path, std::span<const Vertex> places,
                      MatrixRef<Scalar> out) {
        const auto& last = steps.along(path.back());
        const Vertex* columns = last.columns().data();
        Norms norms(out.rows());
        firsts_.assign(1, 0);
        for (const auto& sender : walker.senders(path)) {
            std::size_t size = firsts_.back();
            hits_.resize(std::max<std::size_t>(hits_.size(), size + sender.end - sender.first));
            for (Index at = sender.first; at < sender.end;
                 ++at) {  // without a branch, which would be random
                hits_[size] = {places[columns[at]], last.value(at)};
                size += places[columns[at]] >= 0 ? 1 : 0;
            }
            for (std::size_t hit = firsts_.back(); hit < size; ++hit) {
                norms.add(hits_[hit].vertex, sender.amount * hits_[hit].amount);
            }
            firsts_.push_back(size);
        }
        norms.write(out);
    }

    /// After that, for a path of three steps: the norms over the vertices after the first, such as
    /// the products that the buyer has.
    void by_first_step(const Walker<Scalar>& walker, const WalkSteps<Scalar>& steps,
                       const RelationPath& path, MatrixRef<Scalar> out) {
        const auto& second = steps.along(path[1]);
        numbers_.resize(std::max(second.cols(), std::ssize(numbers_)), -1);
        for (Vertex n = 0; const auto& sender : walker.senders(path)) {
            numbers_[sender.vertex] = n++;
        }
        Norms norms(out.rows());
        std::vector<Scalar> sums(out.rows());
        for (const auto& sender : walker.senders({path[0], path[1]})) {
            for (Index at = sender.first; at < sender.end; ++at) {
                const Vertex n = numbers_[second.columns()[at]];
                const Scalar amount = sender.amount * second.value(at);
                for (std::size_t hit = n < 0 ? 0 : firsts_[n]; hit < firsts_[n + 1]; ++hit) {
                    sums[hits_[hit].vertex] += amount * hits_[hit].amount;
                }
            }
            for (Index row = 0; row < out.rows(); ++row) {
                norms.add(row, std::exchange(sums[row], 0));
            }
        }
        for (const auto& sender : walker.senders(path)) {
            numbers_[sender.vertex] = -1;
        }
        norms.write(out);
    }

private:
    struct Norms {
        explicit Norms(Index rows) : squares(rows), fourths(rows) {}

        void add(Index row, double term) {
            squares[row] += term * term;
            fourths[row] += term * term * term * term;
        }
        void write(MatrixRef<Scalar>& out) const {
            for (Index row = 0; row < out.rows(); ++row) {
                out(row, 0) = static_cast<Scalar>(std::sqrt(squares[row]));
                out(row, 1) = static_cast<Scalar>(std::sqrt(std::sqrt(fourths[row])));
            }
        }

        std::vector<double> squares;
        std::vector<double> fourths;
    };

    std::vector<Arrival<Scalar>> hits_;  // the last step's edges to the shortlist: rows and weights
    std::vector<std::size_t> firsts_;    // of each sender's hits
    std::vector<Vertex> numbers_;        // by vertex: -1, but its place among the senders meanwhile
};

}  // namespace hgnn::detail
