// The GIN class tagset_ops. A key is an identity, as bytea, or one of core/tagset/pair_keys.h.
#include <algorithm>

#include "core/tagset/pair_keys.h"
#include "core/tagset/wide_lists.h"
#include "types/gin_decision.h"
#include "types/gin_options.h"
#include "types/io.h"
#include "types/tagset.h"

extern "C" {
#include <access/gin.h>
#include <access/stratnum.h>
}

namespace tagging::types {

namespace {

// As in CREATE OPERATOR CLASS.
enum Strategy : StrategyNumber { kOverlaps = 1, kContains, kContainedBy, kEquals, kMatches };

// The same tests with a text or a tag on the right add this much to their numbers.
constexpr StrategyNumber kWithText = 10;
constexpr StrategyNumber kWithTag = 20;

StrategyNumber plain_strategy(StrategyNumber strategy) {
    return strategy % kWithText;
}

// The right operand as a tagset, or as a tagquery for kMatches.
Datum plain_operand(Datum operand, StrategyNumber strategy) {
    if (strategy < kWithText) {
        return operand;
    }
    const std::string text(pg::bytes_of(operand));
    if (strategy > kWithTag) {
        return tagset_datum({&text, 1});
    }
    return plain_strategy(strategy) == kMatches ? tagquery_from_text(text) : tagset_from_text(text);
}

template <typename Element>
Element* allocate(size_t count) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): an element may be a pointer
    return static_cast<Element*>(pg::call([&] { return palloc(count * sizeof(Element)); }));
}

// The array of keys and the keys themselves, in one allocation.
class Keys {
  public:
    Keys(size_t most_keys, size_t most_bytes) {
        char* memory = allocate<char>(most_keys * (sizeof(Datum) + VARHDRSZ + ALIGNOF_INT) + most_bytes);
        keys_ = reinterpret_cast<Datum*>(memory);
        free_ = memory + most_keys * sizeof(Datum);
    }

    void add(std::string_view key) {
        SET_VARSIZE(free_, VARHDRSZ + key.size());
        key.copy(free_ + VARHDRSZ, key.size());
        keys_[count_++] = PointerGetDatum(free_);
        free_ += INTALIGN(VARHDRSZ + key.size());
    }

    // Both extract functions return the count through their second argument.
    Datum hand_over(FunctionCallInfo fcinfo) const {
        *reinterpret_cast<int32*>(PG_GETARG_POINTER(1)) = count_;
        return PointerGetDatum(keys_);
    }

  private:
    Datum* keys_;
    char* free_;
    int32 count_ = 0;
};

size_t total_size(const std::vector<std::string>& strings) {
    size_t bytes = 0;
    for (const std::string& string : strings) {
        bytes += string.size();
    }
    return bytes;
}

Keys keys_of(std::string_view stored_set, const std::vector<std::string>& further_keys = {}) {
    const TagSet set(stored_set);
    Keys keys(further_keys.size() + set.size(), stored_set.size() + total_size(further_keys));
    // In this order they are already sorted, or nearly so.
    for (const std::string& key : further_keys) {
        keys.add(key);
    }
    for (const packed::Tag& tag : set) {
        keys.add(tag.identity);
    }
    return keys;
}

void set_search_mode(FunctionCallInfo fcinfo, int32 mode) {
    *reinterpret_cast<int32*>(PG_GETARG_POINTER(6)) = mode;
}

// The extra data of a query's key.
struct KeyData {
    const Decision* decision;
    std::span<const std::string_view>
        wide_list;  // the identities that the key stands for, if it is a wide_list
};

// In server memory, like everything that a scan keeps.
std::span<const std::string_view> identities_of(std::string_view stored_set) {
    const TagSet set = tagset_of(pg::varlena_datum(stored_set));
    auto* identities = allocate<std::string_view>(set.size());
    size_t count = 0;
    for (const packed::Tag& tag : set) {
        new (&identities[count++]) std::string_view(tag.identity);
    }
    return {identities, count};
}

// A key for each term. That of a wide_list is its first member, from where the scan walks on.
Datum extract_terms(FunctionCallInfo fcinfo, tagging::Query tree) {
    std::vector<std::string> wide_lists;
    tree = with_wide_lists(std::move(tree), wide_lists);
    const GinOptions options = gin_options_of(fcinfo);
    const std::string stored =
        pack_query(options.pairs ? with_pair_keys(std::move(tree), options.common) : tree);
    const TagQuery query = tagquery_of(pg::varlena_datum(stored));

    // Even with no keys, the consistent function needs the decision.
    const size_t slots = std::max<size_t>(query.term_count(), 1);
    auto* decision = allocate<Decision>(1);
    auto* data = allocate<KeyData>(slots);
    auto** extra_data = allocate<const KeyData*>(slots);
    for (size_t slot = 0; slot < slots; ++slot) {
        extra_data[slot] = new (&data[slot]) KeyData{decision, {}};
    }

    Keys keys(query.term_count(), stored.size() + total_size(wide_lists));
    bool* is_partial = allocate<bool>(query.term_count());
    bool* is_inexact = allocate<bool>(query.term_count());
    const Formula formula = query.read_terms([&](const TagQuery::Term& term) {
        const std::optional<size_t> wide_list = wide_list_of(term.tag.identity);
        if (wide_list) {
            data[term.index].wide_list = identities_of(wide_lists[*wide_list]);
        }
        keys.add(wide_list ? data[term.index].wide_list.front() : term.tag.identity);
        is_partial[term.index] = term.is_prefix() || wide_list;
        // A key is an identity, which does not say where words end.
        is_inexact[term.index] = term.match == TagQuery::Match::WholeWords;
    });
    new (decision) Decision(formula, {is_inexact, query.term_count()});

    *reinterpret_cast<bool**>(PG_GETARG_POINTER(3)) = is_partial;
    *reinterpret_cast<const KeyData***>(PG_GETARG_POINTER(4)) = extra_data;
    set_search_mode(fcinfo, query.matches_empty_set() ? GIN_SEARCH_MODE_ALL : GIN_SEARCH_MODE_DEFAULT);
    return keys.hand_over(fcinfo);
}

// Zero for a key that a partial key matches, negative to walk on, positive to stop.
int compare_partial(const KeyData& data, std::string_view start, std::string_view key) {
    if (data.wide_list.empty()) {
        return key.starts_with(start) ? 0 : 1;
    }
    const auto member = std::ranges::lower_bound(data.wide_list, key);
    return member == data.wide_list.end() ? 1 : *member == key ? 0 : -1;
}

// `decisive` as soon as one key is that: FALSE for "all keys", TRUE for "any key".
GinTernaryValue fold_keys(std::span<const GinTernaryValue> keys, GinTernaryValue decisive) {
    GinTernaryValue result = ThreeValued::negate(decisive);
    for (const GinTernaryValue key : keys) {
        if (key == decisive) {
            return decisive;
        }
        if (key == GIN_MAYBE) {
            result = GIN_MAYBE;
        }
    }
    return result;
}

}  // namespace

TAGGING_FUNCTION(gin_compare) {
    PG_RETURN_INT32(compare_arguments<std::string_view>(
        fcinfo, [](auto key, auto other) { return packed::compare_bytes(key, other); }));
}

TAGGING_FUNCTION(gin_compare_partial) {
    const auto* data = reinterpret_cast<const KeyData*>(PG_GETARG_POINTER(3));
    PG_RETURN_INT32(compare_arguments<std::string_view>(
        fcinfo, [data](auto start, auto key) { return compare_partial(*data, start, key); }));
}

TAGGING_FUNCTION(gin_extract_value) {
    const std::string_view stored = pg::bytes_of(PG_GETARG_DATUM(0));
    const GinOptions options = gin_options_of(fcinfo);
    return (options.pairs ? keys_of(stored, pair_keys_of(TagSet(stored), options.common)) : keys_of(stored))
        .hand_over(fcinfo);
}

TAGGING_FUNCTION(gin_extract_query) {
    const std::string_view stored = pg::bytes_of(plain_operand(PG_GETARG_DATUM(0), PG_GETARG_UINT16(2)));
    const StrategyNumber strategy = plain_strategy(PG_GETARG_UINT16(2));
    if (strategy == kMatches) {
        return extract_terms(fcinfo, TagQuery(stored).unpack());
    }
    const TagSet set(stored);
    const bool needs_all = strategy == kContains || strategy == kEquals;
    const bool as_query =
        needs_all ? set.size() >= 2 && gin_options_of(fcinfo).pairs : set.size() > kMaxSeparateNames;
    const Datum keys =
        as_query
            ? extract_terms(
                  fcinfo, query_of_set(needs_all ? tagging::Query::Kind::And : tagging::Query::Kind::Or, set))
            : keys_of(stored).hand_over(fcinfo);
    if (strategy == kContains && set.empty()) {
        set_search_mode(fcinfo, GIN_SEARCH_MODE_ALL);
    } else if (strategy == kContainedBy || (strategy == kEquals && set.empty())) {
        set_search_mode(fcinfo, GIN_SEARCH_MODE_INCLUDE_EMPTY);
    }
    return keys;
}

// A row is rechecked only where its other tags matter, or where its words end.
TAGGING_FUNCTION(gin_triconsistent) {
    const std::span keys(reinterpret_cast<const GinTernaryValue*>(PG_GETARG_POINTER(0)), PG_GETARG_INT32(3));
    const StrategyNumber strategy = plain_strategy(PG_GETARG_UINT16(1));
    if (strategy == kContainedBy) {
        PG_RETURN_GIN_TERNARY_VALUE(GIN_MAYBE);
    }
    const auto* extra_data = reinterpret_cast<const KeyData* const*>(PG_GETARG_POINTER(4));
    const GinTernaryValue result = extra_data != nullptr
                                       ? extra_data[0]->decision->of(keys)
                                       : fold_keys(keys, strategy == kOverlaps ? GIN_TRUE : GIN_FALSE);
    PG_RETURN_GIN_TERNARY_VALUE(strategy == kEquals && result == GIN_TRUE ? GIN_MAYBE : result);
}

}  // namespace tagging::types
