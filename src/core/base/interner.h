// Numbers distinct texts from 0, in the order first seen, and keeps each once.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/bytes.h"

namespace tagging {

// An import looks up a text for each row, where a map with a node for each would take much of its time.
class Interner {
  public:
    struct Result {
        uint32_t number;
        bool is_new;
    };

    Result intern(std::string_view text) {
        const auto hash = static_cast<uint32_t>(std::hash<std::string_view>{}(text));
        if (size() * 2 >= slots_.size()) {
            grow();
        }
        size_t place = hash & (slots_.size() - 1);
        for (; slots_[place].number != kEmpty; place = (place + 1) & (slots_.size() - 1)) {
            if (slots_[place].hash == hash && same_text((*this)[slots_[place].number], text)) {
                return {slots_[place].number, false};
            }
        }
        slots_[place] = {hash, static_cast<uint32_t>(size())};
        ends_.push_back(texts_.append(text).size());
        return {slots_[place].number, true};
    }

    // Valid until the next text is interned.
    std::string_view operator[](uint32_t number) const {
        const size_t start = number > 0 ? ends_[number - 1] : 0;
        return {texts_.data() + start, ends_[number] - start};
    }

    [[nodiscard]] size_t size() const { return ends_.size(); }

  private:
    static constexpr uint32_t kEmpty = UINT32_MAX;

    struct Slot {
        uint32_t hash = 0;
        uint32_t number = kEmpty;
    };

    void grow() {
        std::vector<Slot> larger(std::max<size_t>(slots_.size() * 2, 16));
        for (const Slot slot : slots_) {
            size_t place = slot.hash & (larger.size() - 1);
            while (slot.number != kEmpty && larger[place].number != kEmpty) {
                place = (place + 1) & (larger.size() - 1);
            }
            larger[place] = slot.number != kEmpty ? slot : larger[place];
        }
        slots_ = std::move(larger);
    }

    std::string texts_;
    std::vector<size_t> ends_;
    std::vector<Slot> slots_;
};

}  // namespace tagging
