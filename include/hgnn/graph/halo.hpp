// The edges of a graph whose vertices are divided among the members of a team.
//
// A member has the edges that start at its own vertices. Their ends that are another's are its
// *ghosts*. Both together have *places*, in the order of the whole graph's numbers, so that a sum
// over a vertex's edges has the same bits for any team.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/packing.hpp"
#include "hgnn/core/relation.hpp"
#include "hgnn/graph/schema.hpp"

namespace hgnn::detail {

struct Halo {
    struct Type {
        Index places = 0;
        std::vector<Vertex> own{};                  ///< the place of each
        std::vector<std::vector<Vertex>> sent{};    ///< by member: the places that are its ghosts
        std::vector<std::vector<Vertex>> ghosts{};  ///< by member: the places that are its own
        Index longest = 0;                          ///< of those lists, on any member
    };

    const Team* team = nullptr;
    std::vector<Type> types{};
    std::map<Step, Relation<>> edges{};  ///< places x places, where a ghost's row is empty

    /// `values` has a row for each place. Gives the ghosts those of their owners. All members call
    /// it.
    template <Real Scalar>
    void complete(Index type, MatrixRef<Scalar> values) const {
        const Type& own = types[type];
        const std::size_t bytes = values.cols() * sizeof(Scalar);
        const Index at_once =
            std::max<Index>((4 << 20) / team->size() / static_cast<Index>(bytes), 1);
        for (Index first = 0; first < own.longest; first += at_once) {
            const auto batch = [&](std::span<const Vertex> all) {
                all = all.subspan(std::min(first, std::ssize(all)));
                return all.first(std::min(at_once, std::ssize(all)));
            };
            std::vector<std::string> messages(team->size());
            for (std::size_t member = 0; member < messages.size(); ++member) {
                messages[member].reserve(batch(own.sent[member]).size() * bytes);
                for (const Vertex place : batch(own.sent[member])) {
                    put_bytes(messages[member], row_data(values, place), bytes);
                }
            }
            messages = team->exchange(std::move(messages));
            for (std::size_t member = 0; member < messages.size(); ++member) {
                for (std::string_view rest = messages[member];
                     const Vertex place : batch(own.ghosts[member])) {
                    take_bytes(rest, row_data(values, place), bytes);
                }
            }
        }
    }
};

}  // namespace hgnn::detail
