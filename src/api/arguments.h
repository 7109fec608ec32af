// The arguments that the service's functions share, read in their order and checked.
#pragma once

#include "pg/function.h"
#include "service/access/keys.h"
#include "service/read/matches.h"
#include "service/write/tag_writes.h"

namespace tagging {

class ServiceArguments : public pg::Arguments {
  public:
    explicit ServiceArguments(FunctionCallInfo fcinfo);

    std::string_view tenant() { return check_tenant(required<std::string_view>("tenant")); }
    std::string_view item() { return check_item_key(required<std::string_view>("item")); }
    Actor actor() { return check_actor(optional<std::string_view>()); }
    std::string_view tag() { return required<std::string_view>("tag"); }
    std::optional<std::string_view> optional_tenant();
    pg::Texts items();
    std::optional<std::string_view> scope();
    std::string_view required_scope(std::string_view name);

    // NULL is false.
    bool flag() { return optional<bool>().value_or(false); }

    // NULL is no limit.
    size_t max_rows(std::string_view name = "max_rows");

    // NULL is the first word.
    template <typename Enum>
    Enum word(std::span<const std::string_view> words, std::string_view what) {
        return parse_word<Enum>(optional<std::string_view>().value_or(words.front()), words, what);
    }

    // NULL matches every tag.
    Prefix prefix();

    // item, tags, actor
    TagWrite tags_on_item();

    // filter, item_types
    Selection narrowed(Query query);

    // scopes, viewer
    Viewpoint vocabulary_viewpoint();
    // scopes, viewer, permit, min_confidence
    Viewpoint item_viewpoint();
    // scopes, viewer, permit, min_confidence, within, item_types, filter, among
    Viewpoint search_viewpoint(Selection& selection);

  private:
    Viewpoint viewpoint_after_scopes();
};

}  // namespace tagging
