// Which entries of one of a table's indexes to read, in which direction and under which snapshot.
#pragma once

#include <array>
#include <span>

#include "pg/bridge.h"

extern "C" {
#include <access/sdir.h>
#include <access/stratnum.h>
#include <storage/block.h>
#include <utils/snapmgr.h>
}

namespace tagging::pg {

// Where a probe of an index started. The next is often close by. Any value is safe, since it is checked.
struct ProbeHint {
    BlockNumber leaf = InvalidBlockNumber;
    uint16_t offset = 0;
    uint16_t byte = 0;  // where that entry was in the page
};

// Conditions on an index's leading columns: equalities, and then bounds on the next column.
class Where {
  public:
    static constexpr int kMaxConditions = 3;

    struct Condition {
        int column = 0;
        StrategyNumber strategy = InvalidStrategy;
        bool is_text = false;
        int64_t number = 0;
        std::string text;
    };

    explicit Where(int index = 0) : index_(index) {}

    template <typename... Keys>
    Where& is(const Keys&... keys) {
        ((add(BTEqualStrategyNumber, keys), ++column_), ...);
        return *this;
    }
    Where& from(const auto& key) { return add(BTGreaterEqualStrategyNumber, key); }
    Where& after(const auto& key) { return add(BTGreaterStrategyNumber, key); }
    Where& through(const auto& key) { return add(BTLessEqualStrategyNumber, key); }
    Where& before(const auto& key) { return add(BTLessStrategyNumber, key); }

    Where& backward() {
        direction_ = BackwardScanDirection;
        return *this;
    }

    // In place of the active snapshot.
    Where& under(Snapshot snapshot) {
        snapshot_ = snapshot;
        return *this;
    }

    // A hint that the caller keeps between calls, and that each probe updates.
    Where& near(ProbeHint* hint) {
        hint_ = hint;
        return *this;
    }

    [[nodiscard]] std::span<const Condition> conditions() const {
        return std::span(conditions_).first(count_);
    }
    [[nodiscard]] Snapshot snapshot() const { return snapshot_ != nullptr ? snapshot_ : GetActiveSnapshot(); }
    [[nodiscard]] bool is_backward() const { return direction_ == BackwardScanDirection; }

  private:
    friend class OpenRelation;

    Where& add(StrategyNumber strategy, int64_t number) {
        Condition& condition = conditions_.at(count_++);
        condition.column = column_;
        condition.strategy = strategy;
        condition.number = number;
        return *this;
    }

    Where& add(StrategyNumber strategy, std::string_view text) {
        add(strategy, 0);
        conditions_[count_ - 1].is_text = true;
        conditions_[count_ - 1].text = text;
        return *this;
    }

    int index_;
    int column_ = 0;
    int count_ = 0;
    std::array<Condition, kMaxConditions> conditions_;
    ScanDirection direction_ = ForwardScanDirection;
    Snapshot snapshot_ = nullptr;
    ProbeHint* hint_ = nullptr;
};

}  // namespace tagging::pg
