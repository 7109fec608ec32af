// Whether a row passes a query, from which of the query's keys the index has for it.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "core/tagset/tagquery.h"
#include "pg/server.h"

extern "C" {
#include <access/gin.h>
}

namespace tagging::types {

struct ThreeValued {
    using Value = GinTernaryValue;
    static constexpr Value kTrue = GIN_TRUE;

    static Value negate(Value value) {
        return value == GIN_MAYBE ? value : static_cast<Value>(value == GIN_FALSE);
    }
    static Value both(Value left, Value right) {
        return left == GIN_FALSE || right == GIN_FALSE ? static_cast<Value>(GIN_FALSE)
                                                       : std::max(left, right);
    }
    static Value either(Value left, Value right) {
        return left == GIN_TRUE || right == GIN_TRUE ? kTrue : std::max(left, right);
    }
};
static_assert(GIN_FALSE == 0 && GIN_TRUE == 1 && GIN_MAYBE == 2);

// Evaluates all 64 cases of six terms at once: bit n is the case in which the terms are n's bits.
struct TruthTable {
    using Value = uint64_t;
    static constexpr Value kTrue = ~Value{0};
    static constexpr std::array<Value, 6> kTerms = {0xAAAAAAAAAAAAAAAA, 0xCCCCCCCCCCCCCCCC,
                                                    0xF0F0F0F0F0F0F0F0, 0xFF00FF00FF00FF00,
                                                    0xFFFF0000FFFF0000, 0xFFFFFFFF00000000};

    static Value negate(Value value) { return ~value; }
    static Value both(Value left, Value right) { return left & right; }
    static Value either(Value left, Value right) { return left | right; }
};

// A query's formula, as the consistent function asks it for every candidate row.
class Decision {
  public:
    // A term is inexact if a row that has its key may still fail it.
    Decision(Formula formula, std::span<const bool> is_inexact)
        : formula_(formula),
          is_inexact_(is_inexact),
          has_table_(is_inexact.size() <= TruthTable::kTerms.size() &&
                     std::ranges::count(is_inexact, true) == 0) {
        if (has_table_) {
            table_ = formula.evaluate<TruthTable>([](size_t term) { return TruthTable::kTerms[term]; });
        }
    }

    [[nodiscard]] GinTernaryValue of(std::span<const GinTernaryValue> keys) const {
        if (has_table_) {
            unsigned row = 0;
            unsigned seen = 0;
            for (size_t term = 0; term < keys.size(); ++term) {
                row |= static_cast<unsigned>(keys[term]) << term;
                seen |= static_cast<unsigned>(keys[term]);
            }
            if (seen < GIN_MAYBE) {
                return static_cast<GinTernaryValue>((table_ >> row) & 1U);
            }
        }
        return formula_.evaluate<ThreeValued>([&](size_t term) {
            return is_inexact_[term] && keys[term] == GIN_TRUE ? static_cast<GinTernaryValue>(GIN_MAYBE)
                                                               : keys[term];
        });
    }

  private:
    Formula formula_;
    std::span<const bool> is_inexact_;
    bool has_table_;
    uint64_t table_ = 0;
};

}  // namespace tagging::types
