// Finds the operation whose backward pass is wrong, by checking each on its own.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <string>

#include "hgnn/nn/tape/tape.hpp"

namespace hgnn::detail {

class OperationCheck {
public:
    /// After a backward pass. It is empty if all are right, and leaves the tape unfit for use.
    static std::string first_wrong(Tape<double>& tape) {
        Random random(7);
        for (int node = 0; node < tape.size(); ++node) {
            if (tape.at(node).table != nullptr && tape.at(node).learns &&
                !is_right(tape, node, random)) {
                return tape.at(node).table->name;
            }
        }
        return {};
    }

private:
    struct Moved {
        const double* original;
        Matrix<double> values;
        Matrix<double> direction;
        Matrix<double> gradient;
    };

    /// Compares the gradient with a central difference, along one random direction.
    static bool is_right(Tape<double>& tape, int node, Random& random) {
        using Direction = Tape<double>::Direction;
        constexpr double step = 1e-6;
        const auto noise = [&](int like) {
            Matrix<double> made(tape.value(like).rows(), tape.value(like).cols());
            std::generate_n(made.data(), made.size(), [&] { return random.uniform(); });
            return made;
        };
        std::map<int, Moved> inputs;
        for (const int input : tape.at(node).inputs) {
            auto& slot = tape.slots_[input];
            // A little noise takes the inputs off ties and kinks, where there is no derivative.
            if (!inputs.contains(input)) {
                const double moves = tape.at(input).learns ? 1 : 0;
                Moved& own =
                    inputs[input] = {slot.data, tape.value(input) + moves * 1e-3 * noise(input),
                                     moves * noise(input), 0 * noise(input)};
                slot.data = own.values.data();
                slot.gradient = own.gradient.data();
            }
        }
        Matrix<double> weights = noise(node);
        const auto loss = [&](double move) {
            for (auto& input : inputs) {
                input.second.values += move * input.second.direction;
            }
            tape.call(node, Direction::forward);
            return tape.value(node).cwiseProduct(weights).sum();
        };
        const double above = loss(step);
        const double difference = (above - loss(-2 * step)) / (2 * step);
        loss(step);
        tape.slots_[node].gradient = weights.data();
        tape.call(node, Direction::backward);
        double derivative = 0;
        for (const auto& [input, own] : inputs) {
            derivative += own.gradient.cwiseProduct(own.direction).sum();
            tape.slots_[input].data = own.original;
        }
        tape.call(node, Direction::forward);
        return std::abs(derivative - difference) <= 1e-5 * (1 + std::abs(difference));
    }
};

}  // namespace hgnn::detail
