#include "service/read/item_order.h"

#include "service/read/field_values.h"
#include "service/read/value_order.h"

namespace tagging {

bool ItemOrder::give(ItemNumber item, std::optional<Microseconds> time) {
    stopped_ = stopped_ || !visit_({item, time, value_.text, value_.number});
    return !stopped_;
}

// A page mostly fills long before a chunk ends. So the first candidates are tested one by one.
void ItemOrder::by_number(const ItemSet& items, bool descending, ItemNumber from) {
    constexpr int kMaxTestedSingly = 1024;
    const auto walk = [&](const ItemSet& set, const auto& visit) {
        descending ? reader_.index.descend(set, from, visit) : reader_.index.ascend(set, from, visit);
    };
    if (const ItemSet candidates(items, &items->candidates()); candidates != items) {
        int tested = 0;
        walk(candidates, [&](ItemNumber item) {
            from = descending ? item - 1 : item + 1;
            return (!items->contains(item) || give(item, {})) && ++tested < kMaxTestedSingly;
        });
        if (tested < kMaxTestedSingly) {
            return;
        }
    }
    walk(items, [&](ItemNumber item) { return give(item, {}); });
}

// For a cursor from when numbers told ages. If its item is gone, a neighbour's age puts it in the same place.
Microseconds ItemOrder::age_for(ItemNumber item) {
    std::optional<Microseconds> time =
        item <= reader_.index.highest_item() ? fields_.value_of(kCreatedAtField, item) : std::nullopt;
    const auto take = [&](ItemNumber neighbour) {
        time = fields_.value_of(kCreatedAtField, neighbour);
        return false;
    };
    const auto in_sequence = [&] { return intersection_of({reader_.index.all_items()}, {backdated_}); };
    if (!time) {
        reader_.index.descend(in_sequence(), item, take);
    }
    if (!time) {
        reader_.index.ascend(in_sequence(), item, take);
    }
    return time.value_or(INT64_MAX);
}

void ItemOrder::by_age(const ItemSet& items, bool newest_first, const std::optional<Cursor>& after,
                       ValueRange range) {
    if (!items || stopped_) {
        return;
    }
    if (!backdated_ && !(after && after->time) && range == ValueRange()) {
        const ItemNumber first = newest_first ? reader_.index.highest_item() : 0;
        return by_number(items, newest_first, after ? after->item + (newest_first ? -1 : 1) : first);
    }
    ValueOrder order{kCreatedAtField, newest_first, range};
    if (after) {
        order.after = {after->time ? *after->time : age_for(after->item), after->item};
    }
    walk_by_value(reader_.index, items, order, wanted_,
                  [&](ValueAndItem entry) { return give(static_cast<ItemNumber>(entry.item), entry.value); });
}

// Newest first. It leaves `items` empty.
void ItemOrder::give_ties(std::vector<ItemNumber>& items) {
    std::vector<std::pair<std::optional<Microseconds>, ItemNumber>> by_age;
    by_age.reserve(items.size());
    for (const ItemNumber item : items) {
        by_age.emplace_back(backdated_ ? fields_.value_of(kCreatedAtField, item) : std::nullopt, item);
    }
    items.clear();
    std::ranges::sort(by_age, std::greater());
    for (const auto& [time, item] : by_age) {
        give(item, time);
    }
}

void ItemOrder::by_numeric_field(const ItemSet& items, FieldId field, bool descending,
                                 const std::optional<Cursor>& after, ValueRange range) {
    ValueOrder order{field, descending, range};
    if (descending && !backdated_ && !(after && after->time)) {
        order.after = after ? std::optional(ValueAndItem{after->number.value(), after->item}) : std::nullopt;
        return walk_by_value(reader_.index, items, order, wanted_, [&](ValueAndItem entry) {
            value_.number = entry.value;
            return give(static_cast<ItemNumber>(entry.item), {});
        });
    }
    // Ties come in the wrong order, so they are gathered and sorted. If they are many, they are looked for
    // anew.
    const size_t most_ties = std::min<size_t>(wanted_, kMaxNumber);
    const auto give_all_with_value = [&](const std::optional<Cursor>& from) {
        by_age(narrowed(items, plan_equality(reader_, field, value_.number.value())), true, from);
        order.after = {*value_.number, descending ? INT64_MIN : INT64_MAX};
    };
    if (after) {
        value_.number = after->number;
        give_all_with_value(after);
    }
    std::vector<ItemNumber> ties;
    while (!stopped_) {
        walk_by_value(reader_.index, items, order, 2 * most_ties + 1, [&](ValueAndItem entry) {
            if (entry.value != value_.number) {
                give_ties(ties);
                value_.number = entry.value;
            }
            ties.push_back(static_cast<ItemNumber>(entry.item));
            return !stopped_ && ties.size() <= most_ties;
        });
        if (stopped_ || ties.size() <= most_ties) {
            return give_ties(ties);
        }
        ties.clear();
        give_all_with_value({});
    }
}

void ItemOrder::by_text_field(const ItemSet& items, FieldId field, bool descending,
                              const std::optional<Cursor>& after) {
    TextRange range;
    value_.number = 0;
    if (after) {
        value_.text = after->text;
        by_age(intersection_of({fields_.items_with_any(field, {&after->text, 1}), items}), true, after);
        descending ? range.end = after->text : range.low = TextRange::next_after(after->text);
    }
    std::vector<ItemNumber> ties;
    walk_texts_of(reader_, stopped_ ? nullptr : items, field, range, descending,
                  [&](std::string_view text, std::span<const ItemNumber> few, const ItemSet& many) {
                      value_.text = text;
                      ties.assign(few.begin(), few.end());
                      give_ties(ties);
                      by_age(many, true, {});
                      return !stopped_;
                  });
}

void ItemOrder::by_field(const ItemSet& items, const Field& field, bool descending,
                         const std::optional<Cursor>& after, ValueRange range) {
    const bool among_unset = after && !after->number;
    if (!among_unset) {
        is_numeric(field.type) ? by_numeric_field(items, field.id, descending, after, range)
                               : by_text_field(items, field.id, descending, after);
    }
    if (!stopped_ && field.id != kCreatedAtField && range == ValueRange()) {
        value_ = {};
        by_age(intersection_of({items}, {fields_.items_with(field.id)}), true,
               among_unset ? after : std::nullopt);
    }
}

}  // namespace tagging
