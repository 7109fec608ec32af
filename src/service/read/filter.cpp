#include "service/read/filter.h"

#include "core/base/sorting.h"
#include "pg/parse.h"
#include "service/access/keys.h"
#include "service/fields/values.h"

extern "C" {
#include <tsearch/ts_type.h>
}

namespace tagging {
namespace {

constexpr size_t kMaxFilterConditions = 1000;
constexpr size_t kMaxFilterValues = 100000;
constexpr size_t kMaxFilterDepth = 32;

using JsonKind = pg::Json::Kind;

// The one part itself, if there is just one.
Filter joined(Filter::Kind kind, std::vector<Filter> parts) {
    if (parts.size() == 1 && kind != Filter::Kind::Not) {
        return std::move(parts.front());
    }
    const FieldId first = parts.empty() ? 0 : parts.front().field;
    const bool one_field = std::ranges::count(parts, first, &Filter::field) == std::ssize(parts);
    return {kind, one_field ? first : FieldId{0}, std::move(parts)};
}

Filter negated(Filter filter) {
    std::vector<Filter> parts;
    parts.push_back(std::move(filter));
    return joined(Filter::Kind::Not, std::move(parts));
}

// Turns a tsquery into conditions on lists of words. Those know nothing of positions and weights, so they may
// let through more than the query does.
class WordPlanner {
  public:
    WordPlanner(FieldId field, TSQuery query) : field_(field), query_(query) {}

    Filter plan() {
        std::vector<Filter> parts;
        parts.push_back(upper_bound(*GETQUERY(query_), false));
        if (has_negation_) {
            parts.push_back({Filter::Kind::IsSet, field_});
        }
        if (approximations_ > 0) {
            parts.push_back(
                {.kind = Filter::Kind::Phrase, .field = field_, .tsquery = PointerGetDatum(query_)});
        }
        Filter all = joined(Filter::Kind::All, std::move(parts));
        all.field = field_;
        return all;
    }

  private:
    // An operator's right operand comes right after it.
    Filter upper_bound(const QueryItem& item, bool in_phrase) {
        if (item.type == QI_VAL) {
            const std::string word(GETOPERAND(query_) + item.qoperand.distance, item.qoperand.length);
            approximations_ += item.qoperand.weight != 0 ? 1 : 0;
            return item.qoperand.prefix
                       ? Filter{.kind = Filter::Kind::Between,
                                .field = field_,
                                .between = TextRange::starting_with(word)}
                       : Filter{.kind = Filter::Kind::Texts, .field = field_, .texts = {word}};
        }
        const int before = approximations_;
        in_phrase = in_phrase || item.qoperator.oper == OP_PHRASE;
        approximations_ += in_phrase ? 1 : 0;
        std::vector<Filter> parts;
        parts.push_back(upper_bound((&item)[1], in_phrase));
        if (item.qoperator.oper != OP_NOT) {
            parts.push_back(upper_bound((&item)[item.qoperator.left], in_phrase));
            return joined(item.qoperator.oper == OP_OR ? Filter::Kind::Any : Filter::Kind::All,
                          std::move(parts));
        }
        has_negation_ = true;
        return approximations_ == before ? joined(Filter::Kind::Not, std::move(parts)) : Filter{};
    }

    FieldId field_;
    TSQuery query_;
    int approximations_ = 0;
    bool has_negation_ = false;
};

class FilterParser {
  public:
    explicit FilterParser(const FindField& find_field) : find_field_(find_field) {}

    // Appends the conditions that an object joins with AND.
    void read_all(const pg::Json& object, size_t depth, std::vector<Filter>& all) {
        if (object.kind() != JsonKind::Object) {
            throw Error(sqlstate::kBadArgument,
                        concat("a filter must be a JSON object, not ", object.kind_name()), {},
                        R"(For example: {"status": "open", "score": {">": 5}}.)");
        }
        check_count(depth, kMaxFilterDepth, "levels in a filter");
        count_conditions(std::max<size_t>(object.size(), 1));
        for (const auto& [key, value] : object.entries()) {
            if (key == "$not") {
                all.push_back(negated(read(value, depth + 1)));
            } else if (key == "$and") {
                for (const auto& [none, part] : operands_of(key, value)) {
                    read_all(part, depth + 1, all);
                }
            } else if (key == "$or") {
                std::vector<Filter> any;
                for (const auto& [none, part] : operands_of(key, value)) {
                    any.push_back(read(part, depth + 1));
                }
                all.push_back(joined(Filter::Kind::Any, std::move(any)));
            } else if (key.starts_with('$')) {
                throw Error(sqlstate::kBadArgument, concat("unknown filter operator ", in_quotes(key)), {},
                            R"(Use "$and", "$or" or "$not".)");
            } else {
                const Field field = find_field_(key);
                all.push_back(value.kind() == JsonKind::Object ? comparison(field, value)
                                                               : one_of(field, value));
            }
        }
    }

  private:
    Filter read(const pg::Json& object, size_t depth) {
        std::vector<Filter> all;
        read_all(object, depth, all);
        return joined(Filter::Kind::All, std::move(all));
    }

    void count_conditions(size_t more) {
        check_count(conditions_ += more, kMaxFilterConditions, "conditions in a filter");
    }

    static std::vector<std::pair<std::string_view, pg::Json>> operands_of(std::string_view key,
                                                                          const pg::Json& value) {
        if (value.kind() != JsonKind::Array) {
            throw Error(sqlstate::kBadArgument, concat("filter operator ", in_quotes(key),
                                                       " takes an array, not ", value.kind_name()));
        }
        check_count(value.size(), kMaxFilterConditions, "conditions in a filter");
        return value.entries();
    }

    Filter one_of(const Field& field, const pg::Json& json) {
        const bool is_list = json.kind() == JsonKind::Array;
        check_count(values_ += is_list ? json.size() : 1, kMaxFilterValues, "values in a filter");
        Filter equal{is_numeric(field.type) ? Filter::Kind::Numbers : Filter::Kind::Texts, field.id};
        bool or_unset = false;
        for (const auto& [none, one] :
             is_list ? json.entries() : std::vector{std::pair(std::string_view(), json)}) {
            pg::check_for_interrupts();
            if (one.kind() == JsonKind::Null) {
                or_unset = true;
            } else if (field.type == FieldType::Tsvector) {
                fail_on_bad_value(field, "Words are not compared with a value.",
                                  R"(Match them with {"@@": "a tsquery"}.)");
            } else if (FieldValue value = compared_value_of(field, one); is_numeric(field.type)) {
                equal.numbers.push_back({value.number, value.number});
            } else {
                equal.texts.push_back(std::move(value.text));
            }
        }
        sort_unique(equal.numbers);
        sort_unique(equal.texts);
        if (!or_unset) {
            return equal;
        }
        std::vector<Filter> either;
        if (!equal.numbers.empty() || !equal.texts.empty()) {
            either.push_back(std::move(equal));
        }
        either.push_back(negated({Filter::Kind::IsSet, field.id}));
        return joined(Filter::Kind::Any, std::move(either));
    }

    Filter comparison(const Field& field, const pg::Json& operators) {
        const bool is_words = field.type == FieldType::Tsvector;
        const std::string hint =
            is_words ? R"(Use "@@".)" : R"(Use "<", "<=", ">" or ">=". A plain value means equality.)";
        if (operators.size() == 0) {
            fail_on_bad_value(field, "It is an object with no operator.", hint);
        }
        Filter filter{is_numeric(field.type) ? Filter::Kind::Numbers : Filter::Kind::Between, field.id};
        filter.numbers.resize(is_numeric(field.type) ? 1 : 0);
        for (const auto& [name, operand] : operators.entries()) {
            if (is_words ? name != "@@" : name != "<" && name != "<=" && name != ">" && name != ">=") {
                throw Error(sqlstate::kBadArgument,
                            concat("unknown operator ", in_quotes(name), " for field ", in_quotes(field.name),
                                   " of type ", name_of(field.type)),
                            {}, hint);
            }
            if (is_words) {
                filter = words_matching(field, operand);
            } else {
                narrow(filter, name.starts_with('>'), name.ends_with('='), compared_value_of(field, operand));
            }
        }
        return filter;
    }

    static void narrow(Filter& filter, bool from_below, bool inclusive, const FieldValue& limit) {
        if (filter.kind == Filter::Kind::Between) {
            auto& [low, end] = filter.between;
            const std::string edge = from_below == inclusive ? limit.text : TextRange::next_after(limit.text);
            from_below ? low = std::max(low, edge) : end = std::min(end, edge);
        } else if (!filter.numbers.empty()) {
            auto& [low, high] = filter.numbers.front();
            const bool past_end = !inclusive && limit.number == (from_below ? INT64_MAX : INT64_MIN);
            const int64_t step = inclusive || past_end ? 0 : 1;
            from_below ? low = std::max(low, limit.number + step)
                       : high = std::min(high, limit.number - step);
            filter.numbers.resize(past_end || low > high ? 0 : 1);
        }
    }

    Filter words_matching(const Field& field, const pg::Json& json) {
        constexpr size_t kMaxQueryBytes = 100000;
        if (json.kind() != JsonKind::String) {
            fail_on_bad_value(
                field, concat("Operator \"@@\" takes a tsquery as a string, not ", json.kind_name(), "."));
        }
        check_count(json.string().size(), kMaxQueryBytes, "bytes in a tsquery");
        // As in SQL, a query with no words matches nothing.
        if (json.string().find_first_not_of(" \t\n\v\f\r") == std::string_view::npos) {
            return {Filter::Kind::Any, field.id};
        }
        TSQuery query = nullptr;
        try {
            query = DatumGetTSQuery(pg::parse_value(TSQUERYOID, json.string()));
        } catch (const Error& error) {
            fail_on_bad_value(field, concat("The server says: ", error.message, "."),
                              "websearch_to_tsquery makes a tsquery of what a person typed.");
        }
        count_conditions(query->size);
        return query->size > 0 ? WordPlanner(field.id, query).plan() : Filter{Filter::Kind::Any, field.id};
    }

    const FindField& find_field_;
    size_t conditions_ = 0;
    size_t values_ = 0;
};

}  // namespace

std::vector<Filter> parse_filter(const pg::Json& json, const FindField& find_field) {
    std::vector<Filter> all;
    if (json.kind() != JsonKind::Null) {
        FilterParser(find_field).read_all(json, 1, all);
    }
    return all;
}

}  // namespace tagging
