// The GIN class tagset_ops. A key is an identity, as bytea, or one of core/pair_keys.h.
#include <algorithm>
#include <array>

#include "core/pair_keys.h"
#include "types/io.h"
#include "types/tagset.h"

extern "C" {
#include <access/gin.h>
#include <access/reloptions.h>
#include <access/stratnum.h>
}

using namespace tagging;
using namespace tagging::types;

namespace {

// As in CREATE OPERATOR CLASS.
enum Strategy : StrategyNumber { kOverlaps = 1, kContains, kContainedBy, kEquals, kMatches };

struct Options {
    int32 varlena_header;
    bool pairs;
};

bool has_pairs(FunctionCallInfo fcinfo) {
    return pg::call([&] {
        return PG_HAS_OPCLASS_OPTIONS() && reinterpret_cast<Options*>(PG_GET_OPCLASS_OPTIONS())->pairs;
    });
}

template <typename Element>
Element* allocate(size_t count) {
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

Keys keys_of(std::string_view stored_set, const std::vector<std::string>& further_keys = {}) {
    const TagSet set(stored_set);
    size_t bytes = stored_set.size();
    for (const std::string& key : further_keys) {
        bytes += key.size();
    }
    Keys keys(further_keys.size() + set.size(), bytes);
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
    Decision(Formula formula, size_t terms)
        : formula_(formula), has_table_(terms <= TruthTable::kTerms.size()) {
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
        return formula_.evaluate<ThreeValued>([keys](size_t term) { return keys[term]; });
    }

  private:
    Formula formula_;
    bool has_table_;
    uint64_t table_ = 0;
};

// A key for each term, with the Decision as its extra data.
Datum extract_terms(FunctionCallInfo fcinfo, std::string_view stored_query) {
    const TagQuery query(pg::bytes_of(pg::varlena_datum(stored_query)));
    Keys keys(query.term_count(), stored_query.size());
    bool* is_prefix = allocate<bool>(query.term_count());
    const Formula formula = query.read_terms([&](const TagQuery::Term& term) {
        keys.add(term.tag.identity);
        is_prefix[term.index] = term.is_prefix;
    });
    const size_t slots = std::max<size_t>(query.term_count(), 1);
    auto** extra_data = allocate<const Decision*>(slots);
    std::fill_n(extra_data, slots, new (allocate<Decision>(1)) Decision(formula, query.term_count()));

    *reinterpret_cast<bool**>(PG_GETARG_POINTER(3)) = is_prefix;
    *reinterpret_cast<const Decision***>(PG_GETARG_POINTER(4)) = extra_data;
    set_search_mode(fcinfo, query.matches_empty_set() ? GIN_SEARCH_MODE_ALL : GIN_SEARCH_MODE_DEFAULT);
    return keys.hand_over(fcinfo);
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

TAGGING_FUNCTION(gin_options) {
    auto* options = reinterpret_cast<local_relopts*>(PG_GETARG_POINTER(0));
    pg::call([&] {
        init_local_reloptions(options, sizeof(Options));
        add_local_bool_reloption(options, "pairs", "also index each pair of tags", false,
                                 offsetof(Options, pairs));
    });
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(gin_compare) {
    PG_RETURN_INT32(compare_arguments<std::string_view>(
        fcinfo, [](auto key, auto other) { return packed::compare_bytes(key, other); }));
}

// The keys that start with a prefix lie together, and the scan begins at the first of them.
TAGGING_FUNCTION(gin_compare_prefix) {
    PG_RETURN_INT32(compare_arguments<std::string_view>(
        fcinfo, [](auto prefix, auto key) { return key.starts_with(prefix) ? 0 : 1; }));
}

TAGGING_FUNCTION(gin_extract_value) {
    const std::string_view stored = pg::bytes_of(PG_GETARG_DATUM(0));
    return (has_pairs(fcinfo) ? keys_of(stored, pair_keys_of(TagSet(stored))) : keys_of(stored))
        .hand_over(fcinfo);
}

TAGGING_FUNCTION(gin_extract_query) {
    const std::string_view stored = pg::bytes_of(PG_GETARG_DATUM(0));
    const StrategyNumber strategy = PG_GETARG_UINT16(2);
    if (strategy == kMatches) {
        return has_pairs(fcinfo)
                   ? extract_terms(fcinfo, pack_query(with_pair_keys(TagQuery(stored).unpack())))
                   : extract_terms(fcinfo, stored);
    }
    const TagSet set(stored);
    if ((strategy == kContains || strategy == kEquals) && set.size() >= 2 && has_pairs(fcinfo)) {
        return extract_terms(fcinfo, pack_query(with_pair_keys(query_for_all_of(set))));
    }
    if (strategy == kContains && set.empty()) {
        set_search_mode(fcinfo, GIN_SEARCH_MODE_ALL);
    } else if (strategy == kContainedBy || (strategy == kEquals && set.empty())) {
        set_search_mode(fcinfo, GIN_SEARCH_MODE_INCLUDE_EMPTY);
    }
    return keys_of(stored).hand_over(fcinfo);
}

// Keys are exact, so a row is rechecked only where the tags that it has beside them matter.
TAGGING_FUNCTION(gin_triconsistent) {
    const std::span keys(reinterpret_cast<const GinTernaryValue*>(PG_GETARG_POINTER(0)), PG_GETARG_INT32(3));
    const StrategyNumber strategy = PG_GETARG_UINT16(1);
    if (strategy == kContainedBy) {
        PG_RETURN_GIN_TERNARY_VALUE(GIN_MAYBE);
    }
    const auto* extra_data = reinterpret_cast<const Decision* const*>(PG_GETARG_POINTER(4));
    const GinTernaryValue result = extra_data != nullptr
                                       ? extra_data[0]->of(keys)
                                       : fold_keys(keys, strategy == kOverlaps ? GIN_TRUE : GIN_FALSE);
    PG_RETURN_GIN_TERNARY_VALUE(strategy == kEquals && result == GIN_TRUE ? GIN_MAYBE : result);
}
