// Containers whose copies share their memory. A copy costs a pointer, and a change to it leaves the
// original as it was. So a writer makes the next version while any threads read the last.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/core/types.hpp"

namespace hgnn::detail {

/// Copies are prefixes of one buffer. The longest grows in place, and any other moves to its own.
template <class T>
class SharedVector {
public:
    [[nodiscard]] Index size() const { return size_; }
    [[nodiscard]] std::span<const T> all() const {
        return buffer_ ? std::span<const T>(buffer_->items).first(size_) : std::span<const T>();
    }

    void append(std::span<const T> more) {
        const Index size = size_ + std::ssize(more);
        if (Index longest = size_; !buffer_ || size > std::ssize(buffer_->items) ||
                                   !buffer_->used.compare_exchange_strong(longest, size)) {
            const auto own = std::make_shared<Buffer>();
            own->items.resize(size + size / 2);
            own->used = size;
            std::ranges::copy(all(), own->items.begin());
            buffer_ = own;
        }
        std::ranges::copy(more, buffer_->items.begin() + std::exchange(size_, size));
    }
    void push_back(const T& item) { append({&item, 1}); }

private:
    struct Buffer {
        std::vector<T> items;
        std::atomic<Index> used = 0;
    };

    std::shared_ptr<Buffer> buffer_;
    Index size_ = 0;
};

/// A digital search tree: each node has a key, and the bits of a key's hash choose the way down. A
/// change copies the nodes on its way, so keys and values should be cheap to copy.
template <class Key, class Value>
class SharedMap {
public:
    /// Null if it has none.
    [[nodiscard]] const Value* find(const Key& key) const {
        const Node* node = root_.get();
        for (std::size_t way = node != nullptr ? std::hash<Key>()(key) : 0;
             node != nullptr && node->key != key; way /= fan) {
            node = node->children[way % fan].get();
        }
        return node != nullptr ? &node->value : nullptr;
    }

    void set(const Key& key, Value value) {
        std::shared_ptr<Node>* place = &root_;
        for (std::size_t way = std::hash<Key>()(key);; way /= fan) {
            *place = *place ? std::make_shared<Node>(**place) : std::make_shared<Node>(Node{key});
            if ((*place)->key == key) {
                (*place)->value = std::move(value);
                return;
            }
            place = &(*place)->children[way % fan];
        }
    }

private:
    static constexpr std::size_t fan = 4;

    struct Node {
        Key key;
        Value value{};
        std::array<std::shared_ptr<Node>, fan> children{};
    };

    std::shared_ptr<Node> root_;
};

/// What has changed in a list of rows that lies elsewhere.
template <class Row>
class RowChanges {
public:
    explicit RowChanges(Index loaded = 0) : loaded_(loaded) {}

    [[nodiscard]] Index size() const { return loaded_ + added_.size(); }

    /// Null if the row is as it was loaded.
    [[nodiscard]] const Row* find(Index row) const {
        if (const auto* own = replaced_.find(row)) {
            return own->get();
        }
        return row < loaded_ ? nullptr : added_.all()[row - loaded_].get();
    }

    /// `row` may be size(), which adds one.
    void set(Index row, Row value) {
        const auto own = std::make_shared<const Row>(std::move(value));
        row == size() ? added_.push_back(own) : replaced_.set(row, own);
    }

private:
    Index loaded_;
    SharedVector<std::shared_ptr<const Row>> added_;
    SharedMap<Index, std::shared_ptr<const Row>> replaced_;
};

}  // namespace hgnn::detail
