/* A family of checkpoints, one for each language, under a name with {lang} in it. */
#include "classifier.h"

#include "assay/base/strings.h"

#include <ctype.h>
#include <string.h>

#define EUROEVAL "EuroEval/mmBERT-small-" EUROEVAL_SERIES "-with-ragtruth-" LANG_SLOT

const char *languages_expand(const char *model) {
    return string_equal(model, "euroeval") ? EUROEVAL : model;
}

const char *languages_code(Arena *arena, const char *lang) {
    char *code = arena_copy(arena, lang, strcspn(lang, "-_"));
    for (char *at = code; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return code;
}

bool languages_find(Arena *arena, const char *model, const Options *options, StringList *codes,
                    Error *error) {
    const StringList named = strings_split(arena, options_get(options, "languages", ""), ',');
    *codes = (StringList){0};
    for (size_t i = 0; i < named.count; i++)
        strings_add_unique(arena, codes, languages_code(arena, named.items[i]));
    /* Only the disk is looked at. */
    for (int i = 0; named.count == 0 && i < 26 * 26; i++) {
        const char code[] = {(char)('a' + i / 26), (char)('a' + i % 26), '\0'};
        if (hub_locate(arena, string_replace(arena, model, LANG_SLOT, code), &(ModelFiles){0}, &(Error){0}))
            strings_add_unique(arena, codes, code);
    }
    LIST_SORT(codes, string_compare);
    return codes->count ||
           error_set(error,
                     "there is no model %s for any language; get one for each, as in `assay model get %s`",
                     model, string_replace(arena, model, LANG_SLOT, "en"));
}

Scorer languages_member(Arena *arena, const Scorer *scorer, const char *code) {
    Scorer member = *scorer;
    member.model = string_replace(arena, scorer->model, LANG_SLOT, code);
    member.spec.options = (Options){0};
    for (size_t i = 0; i < scorer->spec.options.count; i++) {
        const Option option = scorer->spec.options.items[i];
        LIST_PUSH(arena, &member.spec.options,
                  (Option){option.key, string_replace(arena, option.value, LANG_SLOT, code)});
    }
    return member;
}
