// The memory of a tape. Which buffer a request gets depends only on the sizes that were asked for
// since the restart, so a pass like the last one allocates nothing.
#pragma once

#include <algorithm>
#include <vector>

#include "hgnn/core/matrix.hpp"

namespace hgnn::detail {

template <Real Scalar>
class BufferPool {
public:
    /// Takes everything back.
    void restart() { used_ = 0; }

    /// The buffer at `place`. If that is -1, it is set to an idle one of about this size, or else
    /// to one more.
    Scalar* lend(int& place, Index rows, Index cols) {
        const Index size = std::max<Index>(rows, 1) * cols;
        if (place < 0) {
            place = used_;
            for (int n = 0; n < used_; ++n) {
                const Index own = all_[n].buffer.cols();
                if (all_[n].idle && own >= size && own <= 2 * size &&
                    (place == used_ || own < all_[place].buffer.cols())) {
                    place = n;
                }
            }
            if (place == used_) {
                all_.resize(std::max<std::size_t>(all_.size(), ++used_));
                all_[place].buffer.resize(1, size);
            }
            all_[place].idle = false;
        }
        return all_[place].buffer.view().data();
    }

    /// Sets `place` to -1.
    void give_back(int& place) {
        if (place >= 0) {
            all_[place].idle = true;
        }
        place = -1;
    }

private:
    struct Entry {
        Buffer<Scalar> buffer;
        bool idle = false;
    };

    std::vector<Entry> all_;
    int used_ = 0;
};

}  // namespace hgnn::detail
