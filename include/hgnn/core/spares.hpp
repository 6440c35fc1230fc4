// Scratch space that is as large as a graph, kept from one call to the next.
#pragma once

#include <concepts>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace hgnn::detail {

/// Any thread may take one. A call that fails does not give its own back, so none is ever dirty.
template <std::default_initializable T>
class Spares {
public:
    std::unique_ptr<T> take() {
        const std::scoped_lock lock(mutex_);
        if (all_.empty()) {
            return std::make_unique<T>();
        }
        std::unique_ptr<T> last = std::move(all_.back());
        all_.pop_back();
        return last;
    }

    void give_back(std::unique_ptr<T> one) {
        const std::scoped_lock lock(mutex_);
        all_.push_back(std::move(one));
    }

private:
    std::mutex mutex_;
    std::vector<std::unique_ptr<T>> all_;
};

}  // namespace hgnn::detail
