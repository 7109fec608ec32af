// A hash map whose values stay at their addresses. A look-up waits for memory twice, where one in
// std::unordered_map waits three or four times, and caches are mostly cold in the processor.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/bytes.h"

namespace tagging {

// Keys are integers or strings.
template <typename Key, typename Value>
class NodeMap {
  public:
    template <typename Like>
    [[nodiscard]] Value* find(const Like& key) {
        Node* node = size_ > 0 ? cells_[place_of(key)].node.get() : nullptr;
        return node != nullptr ? &node->value : nullptr;
    }

    // The key must be absent.
    Value& insert(const Key& key, Value value) {
        if ((size_ + 1) * 2 > cells_.size()) {
            spread_over(std::max(cells_.size() * 2, kFewestCells));
        }
        return add({hash_of(key), std::make_unique<Node>(Node{key, std::move(value)})}).value;
    }

    // The key must be present. Later cells move up, so that no search stops short at the hole.
    void erase(const Key& key) {
        size_t hole = place_of(key);
        cells_[hole].node.reset();
        --size_;
        for (size_t place = wrapped(hole + 1); cells_[place].node; place = wrapped(place + 1)) {
            if (wrapped(place - cells_[place].hash) >= wrapped(place - hole)) {
                cells_[hole] = std::move(cells_[place]);
                hole = place;
            }
        }
    }

    template <typename Test>
    void erase_if(Test test) {
        for (Cell& cell : cells_) {
            if (cell.node && test(cell.node->value)) {
                cell.node.reset();
                --size_;
            }
        }
        spread_over(size_ > 0 ? std::bit_ceil(size_ * 2) : 0);
    }

    template <typename Visit>
    void for_each(Visit visit) const {
        for (const Cell& cell : cells_) {
            if (cell.node) {
                visit(cell.node->value);
            }
        }
    }

    [[nodiscard]] size_t size() const { return size_; }

  private:
    static constexpr size_t kFewestCells = 4;

    struct Node {
        Key key;
        Value value;
    };

    struct Cell {
        size_t hash = 0;
        std::unique_ptr<Node> node;
    };

    static size_t hash_of(std::string_view key) { return std::hash<std::string_view>{}(key); }
    static size_t hash_of(std::integral auto key) { return mixed(key, 32); }

    [[nodiscard]] size_t wrapped(size_t place) const { return place & (cells_.size() - 1); }

    // That of the key, or else an empty one.
    template <typename Like>
    [[nodiscard]] size_t place_of(const Like& key) const {
        const size_t hash = hash_of(key);
        size_t place = wrapped(hash);
        while (cells_[place].node && (cells_[place].hash != hash || cells_[place].node->key != key)) {
            place = wrapped(place + 1);
        }
        return place;
    }

    Node& add(Cell cell) {
        size_t place = wrapped(cell.hash);
        while (cells_[place].node) {
            place = wrapped(place + 1);
        }
        ++size_;
        return *(cells_[place] = std::move(cell)).node;
    }

    void spread_over(size_t count) {
        std::vector<Cell> old = std::exchange(cells_, std::vector<Cell>(count));
        size_ = 0;
        for (Cell& cell : old) {
            if (cell.node) {
                add(std::move(cell));
            }
        }
    }

    std::vector<Cell> cells_;  // a power of two, at most half in use
    size_t size_ = 0;
};

}  // namespace tagging
