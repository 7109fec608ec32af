// The share of rows that pass @>, <@, && or @@, from what analyze.cpp stored. Tags are taken to be
// independent of each other.
#include <algorithm>
#include <array>
#include <cmath>

#include "core/names/name.h"
#include "types/tagset.h"

extern "C" {
#include <access/htup_details.h>
#include <catalog/namespace.h>
#include <catalog/pg_statistic.h>
#include <catalog/pg_type.h>
#include <utils/lsyscache.h>
#include <utils/selfuncs.h>
#include <utils/syscache.h>
}

namespace tagging::types {

namespace {

// What the server assumes for an element of an array when it knows nothing.
constexpr double kDefaultShare = 0.005;

struct Probability {
    using Value = double;
    static constexpr double kTrue = 1;
    static double negate(double share) { return 1 - share; }
    static double both(double left, double right) { return left * right; }
    static double either(double left, double right) { return left + right - left * right; }
};

// Shares here are of the rows that are not NULL.
class Statistics {
  public:
    Statistics() = default;

    explicit Statistics(HeapTuple row) {
        null_share_ = reinterpret_cast<Form_pg_statistic>(GETSTRUCT(row))->stanullfrac;
        pg::call([&] {
            get_attstatsslot(&common_, row, STATISTIC_KIND_MCELEM, InvalidOid,
                             ATTSTATSSLOT_VALUES | ATTSTATSSLOT_NUMBERS);
            get_attstatsslot(&sizes_, row, STATISTIC_KIND_DECHIST, InvalidOid, ATTSTATSSLOT_NUMBERS);
        });
        if (common_.valuetype == TEXTOID && common_.nnumbers == common_.nvalues + 2) {
            slugs_ = {common_.values, static_cast<size_t>(common_.nvalues)};
            rare_share_ = std::min(kDefaultShare, common_.numbers[common_.nvalues] / 2.0);
        }
    }

    void release() {
        pg::call([&] {
            free_attstatsslot(&common_);
            free_attstatsslot(&sizes_);
        });
    }

    [[nodiscard]] double not_null() const { return 1 - null_share_; }

    [[nodiscard]] double containing(TagSet set) const {
        double share = 1;
        for (const packed::Tag& tag : set) {
            share = Probability::both(share, with_tag(tag.identity));
        }
        return share;
    }

    [[nodiscard]] double overlapping(TagSet set) const {
        double share = 0;
        for (const packed::Tag& tag : set) {
            share = Probability::either(share, with_tag(tag.identity));
        }
        return share;
    }

    // Every tag of the row must be one of these, which gets less likely with the row's size.
    [[nodiscard]] double contained_by(TagSet set) const {
        if (sizes_.nnumbers < 2) {
            return kDefaultShare;
        }
        const std::span quantiles(sizes_.numbers, sizes_.nnumbers - 1);
        const double mean_size = sizes_.numbers[sizes_.nnumbers - 1];
        double tags_inside = 0;
        for (const packed::Tag& tag : set) {
            tags_inside += with_tag(tag.identity);
        }
        const double chance = tags_inside >= mean_size ? 1 : tags_inside / mean_size;
        double sum = 0;
        for (const float4 size : quantiles) {
            sum += std::pow(chance, size);
        }
        return sum / static_cast<double>(quantiles.size());
    }

    [[nodiscard]] double matching(TagQuery query) const {
        std::vector<double> shares;
        const Formula formula = query.read_terms([&](const TagQuery::Term& term) {
            shares.push_back(term.is_prefix() ? with_prefix(term.prefix()) : with_tag(term.tag.identity));
        });
        return formula.evaluate<Probability>([&shares](size_t term) { return shares[term]; });
    }

  private:
    [[nodiscard]] std::string identity_at(size_t index) const {
        return identity_of(pg::bytes_of(slugs_[index]));
    }

    [[nodiscard]] size_t first_from(std::string_view identity) const {
        const auto is_below = [identity](Datum slug) { return identity_of(pg::bytes_of(slug)) < identity; };
        return std::partition_point(slugs_.begin(), slugs_.end(), is_below) - slugs_.begin();
    }

    [[nodiscard]] double with_tag(std::string_view identity) const {
        const size_t index = first_from(identity);
        return index < slugs_.size() && identity_at(index) == identity ? common_.numbers[index] : rare_share_;
    }

    [[nodiscard]] double with_prefix(const Prefix& prefix) const {
        double share = rare_share_;
        for (size_t index = first_from(prefix.identity);
             index < slugs_.size() && identity_at(index).starts_with(prefix.identity); ++index) {
            if (prefix.matches(pg::bytes_of(slugs_[index]), {})) {
                share = Probability::either(share, common_.numbers[index]);
            }
        }
        return share;
    }

    AttStatsSlot common_{};
    AttStatsSlot sizes_{};
    std::span<const Datum> slugs_;
    double null_share_ = 0;
    double rare_share_ = kDefaultShare;
};

Oid type_named(const char* name) {
    return pg::call([&] {
        return GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum(name),
                               ObjectIdGetDatum(get_namespace_oid("tagging", true)));
    });
}

// Anyone can name this function in an operator of their own, so the types are checked.
double estimate(Oid operator_id, VariableStatData& column, const Const& constant, bool column_on_left) {
    if (constant.constisnull) {
        return 0;
    }
    const char* name = pg::call([&] { return get_opname(operator_id); });
    const auto is_named = [name](std::string_view symbol) { return name != nullptr && name == symbol; };
    const Oid tagset = type_named("tagset");
    const Oid constant_type = pg::call([&] { return getBaseType(constant.consttype); });
    if (column.vartype != tagset) {
        return kDefaultShare;
    }
    // Under ANY and ALL, a text or a tag comes without a cast.
    Datum operand = constant.constvalue;
    const bool is_query = is_named("@@");
    if (constant_type == TEXTOID) {
        operand = (is_query ? tagquery_from_text : tagset_from_text)(pg::bytes_of(operand));
    } else if (!is_query && constant_type != tagset && constant_type == type_named("tag")) {
        operand = tagset_datum(std::array{std::string(pg::bytes_of(operand))});
    } else if (constant_type != (is_query ? type_named("tagquery") : tagset)) {
        return kDefaultShare;
    }
    const bool may_read = HeapTupleIsValid(column.statsTuple) && pg::call([&] {
                              return statistic_proc_security_check(&column, get_opcode(operator_id));
                          });
    Statistics statistics = may_read ? Statistics(column.statsTuple) : Statistics();

    const double share = is_query                           ? statistics.matching(tagquery_of(operand))
                         : is_named("&&")                   ? statistics.overlapping(tagset_of(operand))
                         : is_named("@>") == column_on_left ? statistics.containing(tagset_of(operand))
                                                            : statistics.contained_by(tagset_of(operand));
    statistics.release();
    return std::clamp(share * statistics.not_null(), 0.0, 1.0);
}

}  // namespace

TAGGING_FUNCTION(tagset_selectivity) {
    VariableStatData column;
    Node* other = nullptr;
    bool column_on_left = false;
    if (!pg::call([&] {
            return get_restriction_variable(reinterpret_cast<PlannerInfo*>(PG_GETARG_POINTER(0)),
                                            reinterpret_cast<List*>(PG_GETARG_POINTER(2)), PG_GETARG_INT32(3),
                                            &column, &other, &column_on_left);
        })) {
        PG_RETURN_FLOAT8(kDefaultShare);
    }
    const double share = IsA(other, Const) ? estimate(PG_GETARG_OID(1), column,
                                                      *reinterpret_cast<Const*>(other), column_on_left)
                                           : kDefaultShare;
    pg::call([&] { ReleaseVariableStats(column); });
    PG_RETURN_FLOAT8(share);
}

}  // namespace tagging::types
