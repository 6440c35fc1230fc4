// Training across processes on MPI. Link hgnn::mpi.
//
//     const hgnn::mpi::World world;
//     hgnn::train_run(data, {.task = {.team = &world}, .folder = "run"});
#pragma once

#include <mpi.h>

#include <algorithm>
#include <exception>
#include <span>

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

protected:
    static void check(int code) {
        detail::require<Error>(code == MPI_SUCCESS, "an MPI call failed with the code ", code);
    }

private:
    /// MPI counts in an int.
    template <Real Scalar>
    void sum_as(std::span<Scalar> values, MPI_Datatype type) const {
        constexpr Index at_once = Index{1} << 24U;
        for (Index first = 0; first < std::ssize(values); first += at_once) {
            const auto count = static_cast<int>(std::min(at_once, std::ssize(values) - first));
            check(MPI_Allreduce(MPI_IN_PLACE, &values[first], count, type, MPI_SUM, communicator_));
        }
    }

    MPI_Comm communicator_;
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
