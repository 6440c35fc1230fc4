// Training across processes on MPI. Link hgnn::mpi.
//
//     const hgnn::mpi::World world;
//     hgnn::train_run(data, {.task = {.team = &world}, .folder = "run"});
#pragma once

#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <exception>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/team.hpp"

namespace hgnn::mpi {

/// The processes of a communicator, for a program that starts MPI itself.
class Communicator : public Team {
public:
    explicit Communicator(MPI_Comm communicator) : communicator_(communicator) {}

    [[nodiscard]] int rank() const override {
        int number = 0;
        check(MPI_Comm_rank(communicator_, &number));
        return number;
    }
    [[nodiscard]] int size() const override {
        int count = 0;
        check(MPI_Comm_size(communicator_, &count));
        return count;
    }

    void sum(std::span<float> values) const override { sum_as(values, MPI_FLOAT); }
    void sum(std::span<double> values) const override { sum_as(values, MPI_DOUBLE); }

    [[nodiscard]] std::vector<std::string> exchange(
        std::vector<std::string> messages) const override {
        std::vector<std::uint64_t> sizes(messages.size());
        std::ranges::transform(messages, sizes.begin(), &std::string::size);
        check(MPI_Alltoall(MPI_IN_PLACE, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T,
                           communicator_));
        std::vector<std::string> received(messages.size());
        std::vector<MPI_Request> requests;
        const auto start = [&](const auto& transfer, std::string& bytes, int other) {
            for (Index first = 0; first < std::ssize(bytes); first += at_once) {
                const auto count = static_cast<int>(std::min(at_once, std::ssize(bytes) - first));
                check(transfer(&bytes[first], count, MPI_BYTE, other, 0, communicator_,
                               &requests.emplace_back()));
            }
        };
        for (int other = 0; other < size(); ++other) {
            if (other == rank()) {
                received[other] = std::move(messages[other]);
                continue;
            }
            received[other].resize(sizes[other]);
            start(MPI_Irecv, received[other], other);
            start(MPI_Isend, messages[other], other);
            sent_ += std::ssize(messages[other]);
        }
        check(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE));
        return received;
    }

    /// By this process so far. A sum counts as its values once.
    [[nodiscard]] Index bytes_sent() const { return sent_; }

protected:
    static void check(int code) {
        detail::require<Error>(code == MPI_SUCCESS, "an MPI call failed with the code ", code);
    }

private:
    static constexpr Index at_once = Index{1} << 24U;  // MPI counts in an int

    template <Real Scalar>
    void sum_as(std::span<Scalar> values, MPI_Datatype type) const {
        sent_ += size() > 1 ? static_cast<Index>(values.size_bytes()) : 0;
        for (Index first = 0; first < std::ssize(values); first += at_once) {
            const auto count = static_cast<int>(std::min(at_once, std::ssize(values) - first));
            check(MPI_Allreduce(MPI_IN_PLACE, &values[first], count, type, MPI_SUM, communicator_));
        }
    }

    MPI_Comm communicator_;
    mutable Index sent_ = 0;
};

/// Starts MPI, and ends it at the end of the scope. If an exception ends the scope, it does not
/// wait for the others, which would never come: catch outside and exit, and mpirun ends the job.
class World : public Communicator {
public:
    World() : Communicator(MPI_COMM_WORLD) {
        int provided = 0;
        check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided));
    }
    World(const World&) = delete;
    World& operator=(const World&) = delete;
    ~World() override {
        if (std::uncaught_exceptions() == 0) {
            MPI_Finalize();
        }
    }
};

}  // namespace hgnn::mpi
