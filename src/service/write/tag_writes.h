// Putting tags on an item and taking them off, as users ask for it.
#pragma once

#include "core/names/name.h"
#include "service/read/matches.h"
#include "service/write/item_edit.h"

namespace tagging {

struct GivenTag {
    TypedName name;
    std::optional<double> confidence = {};
};

// Skips blank and null names. Throws for a bad one, or confidences that do not suit the source.
std::vector<GivenTag> given_tags(const pg::Texts& names, Source source = Source::User,
                                 const std::optional<std::vector<std::optional<double>>>& confidences = {});

// Throws 22023 unless a source and a confidence go together.
void check_confidence_for(Source source, std::optional<double> confidence);

Tagging tagging_of(Writer& writer, Source source, Actor actor, std::optional<double> confidence,
                   Microseconds time);

struct TagWrite {
    std::string_view item;
    std::vector<GivenTag> tags;
    Placement placement = {};
    Actor actor = {};
    Source source = Source::User;
};

// What set_tags may take off.
struct Replacing {
    std::optional<std::vector<GivenTag>> seen;
    Prefix prefix;
};

struct TagOutcome {
    std::optional<TagId> id;  // none if no tag has the name
    std::string slug;
    std::string name;
    Outcome outcome;
};

// Each returns a row for each distinct tag, in the order given.
std::vector<TagOutcome> add_tags(std::string_view tenant, const TagWrite& write);
std::vector<TagOutcome> set_tags(std::string_view tenant, const TagWrite& write, const Replacing& replacing);
std::vector<TagOutcome> remove_tags(std::string_view tenant, const TagWrite& write, bool only_own);
std::vector<TagOutcome> confirm_suggestions(std::string_view tenant, const TagWrite& write);
std::vector<TagOutcome> reject_suggestions(std::string_view tenant, const TagWrite& write);

// Changes every item that the viewpoint shows and that matches, and returns how many changed. Other writers
// wait.
int64_t retag(std::string_view tenant, const Selection& selection, const Viewpoint& viewpoint,
              const TagWrite& adding, const std::vector<GivenTag>& removing);

void move_item(std::string_view tenant, std::string_view item, std::string_view scope, Actor actor);
void restrict_item(std::string_view tenant, std::string_view item, bool restricted, Actor actor);
void delete_item(std::string_view tenant, std::string_view item, Actor actor);

}  // namespace tagging
