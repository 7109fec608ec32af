#include "service/access/permit.h"

#include <unordered_set>

#include "pg/compat_executor.h"
#include "pg/function.h"

extern "C" {
#include <catalog/objectaccess.h>
#include <parser/parse_func.h>
#include <utils/lsyscache.h>
#include <utils/varlena.h>
}

namespace tagging {
namespace {

constexpr std::array<Oid, 3> kArgumentTypes = {TEXTOID, TEXTOID, TEXTARRAYOID};

Oid function_named(std::string name) {
    return pg::call([&] {
        List* parts = NIL;
        if (!SplitIdentifierString(name.data(), '.', &parts) || parts == NIL || list_length(parts) > 2) {
            return InvalidOid;
        }
        for (int i = 0; i < list_length(parts); ++i) {
            lfirst(list_nth_cell(parts, i)) = makeString(static_cast<char*>(list_nth(parts, i)));
        }
        return LookupFuncName(parts, kArgumentTypes.size(), kArgumentTypes.data(), true);
    });
}

}  // namespace

Permit::Permit(std::string_view name) : function_(function_named(std::string(name))) {
    if (!OidIsValid(function_) || !pg::call([&] {
            return get_func_prokind(function_) == PROKIND_FUNCTION &&
                   get_func_rettype(function_) == TEXTARRAYOID && !get_func_retset(function_);
        })) {
        throw Error(sqlstate::kBadArgument, concat("permit ", in_quotes(name), " names no suitable function"),
                    "It must take (tenant text, viewer text, items text[]) and return text[].");
    }
    if (!pg::call([&] { return pg::may_execute(function_); })) {
        throw Error(sqlstate::kNoRight, concat("permission denied for function ", name));
    }
    pg::call([&] { InvokeFunctionExecuteHook(function_); });
}

std::vector<bool> Permit::allows(std::string_view tenant, std::optional<std::string_view> viewer,
                                 const std::vector<std::string_view>& keys) const {
    std::vector<bool> allowed(keys.size());
    if (keys.empty()) {
        return allowed;
    }
    pg::Scratch scratch;
    scratch.run([&] {
        const std::array arguments = {pg::to_datum(tenant), pg::to_datum(viewer), pg::to_datum(keys)};
        const NullableDatum result = pg::call_function(function_, arguments);
        const pg::Texts returned = pg::from_datum<std::optional<pg::Texts>>(result).value_or(pg::Texts());
        const std::unordered_set<std::optional<std::string_view>> distinct(returned.begin(), returned.end());
        for (size_t i = 0; i < keys.size(); ++i) {
            allowed[i] = distinct.contains(keys[i]);
        }
    });
    scratch.close();
    return allowed;
}

}  // namespace tagging
