// Planner support for tagset @@ tagquery: splits `a & (b | c) & !d` into conditions joined by AND.
//
// Within one condition GIN visits every row that has any of its rarer keys, and asks us about each. Between
// conditions it skips ahead by itself, which is nearly twice as fast.
#include <algorithm>

#include "types/tagset.h"

extern "C" {
#include <catalog/namespace.h>
#include <catalog/pg_type_d.h>
#include <nodes/makefuncs.h>
#include <nodes/nodeFuncs.h>
#include <nodes/supportnodes.h>
}

namespace tagging::types {
namespace {

// A scan without the index tests each part by itself.
constexpr size_t kMaxAlternatives = 4;

// Each OR, then the names together so that their pairs can be used, then the exclusions.
std::vector<Query> parts_of(Query query) {
    const size_t alternatives = std::ranges::count(query.children, Query::Kind::Or, &Query::kind);
    if (query.kind != Query::Kind::And || alternatives == 0 || alternatives > kMaxAlternatives) {
        return {};
    }
    std::vector<Query> parts;
    std::vector<Query> required;
    std::vector<Query> excluded;
    for (Query& child : query.children) {
        (child.kind == Query::Kind::Or    ? parts
         : child.kind == Query::Kind::Not ? excluded
                                          : required)
            .push_back(std::move(child));
    }
    for (std::vector<Query>* operands : {&required, &excluded}) {
        if (!operands->empty()) {
            parts.push_back(list_of(Query::Kind::And, std::move(*operands)));
        }
    }
    return parts;
}

Expr* match_condition(Var* set, const Const& whole, Datum part) {
    List* name = lappend(lappend(NIL, makeString(pstrdup("pg_catalog"))), makeString(pstrdup("@@")));
    Const* query = makeConst(whole.consttype, -1, InvalidOid, -1, part, false, false);
    Expr* condition =
        make_opclause(OpernameGetOprid(name, set->vartype, whole.consttype), BOOLOID, false,
                      static_cast<Expr*>(copyObjectImpl(set)), &query->xpr, InvalidOid, InvalidOid);
    set_opfuncid(reinterpret_cast<OpExpr*>(condition));
    return condition;
}

}  // namespace

TAGGING_FUNCTION(tagset_matches_support) {
    const auto* request = reinterpret_cast<SupportRequestSimplify*>(PG_GETARG_POINTER(0));
    if (!IsA(request, SupportRequestSimplify)) {
        PG_RETURN_POINTER(nullptr);
    }
    auto* set = static_cast<Var*>(linitial(request->fcall->args));
    const auto* query = static_cast<const Const*>(lsecond(request->fcall->args));
    if (!IsA(set, Var) || !IsA(query, Const) || query->constisnull) {
        PG_RETURN_POINTER(nullptr);
    }
    List* conditions = NIL;
    for (const Query& part : parts_of(tagquery_of(query->constvalue).unpack())) {
        const Datum stored = tagquery_datum(part);
        conditions = pg::call([&] { return lappend(conditions, match_condition(set, *query, stored)); });
    }
    PG_RETURN_POINTER(conditions != NIL ? pg::call([&] { return make_ands_explicit(conditions); }) : nullptr);
}

}  // namespace tagging::types
