/* Reorders what a search found, by a cross-encoder. */
#include "assay/scorers/reranker.h"

#include "assay/base/strings.h"

#include <math.h>

bool reranker_settle(Arena *arena, const char *model, Encoder *reranker, Error *error) {
    const Settling settling = {arena, encoder_float_options, NULL, &(Options){0}, error};
    model = string_equal(model, "default") ? RERANKER_MODEL : model;
    if (!encoder_settle(&settling, model, reranker))
        return false;
    return encoder_regresses(reranker) ||
           error_usage(error, "%s is no reranker: it must give one number for a pair of texts, as %s does",
                       model, RERANKER_MODEL);
}

static bool judge(const Encoder *reranker, Arena *arena, const TokenList *query, Hit *hit, Error *error) {
    const LoadedModel *model = &reranker->model;
    const size_t longest = reranker->shape.longest_token;
    const size_t room = longest - MIN(longest, tokenizer_added_count(model->tokenizer, true));
    const char *text = *hit->title ? arena_printf(arena, "%s. %s", hit->title, hit->text) : hit->text;
    TokenList passage;
    if (!tokenizer_encode(model->tokenizer, arena, text, &passage, error))
        return false;
    const TokenList first = tokens_slice(query, 0, MIN(query->count, room / 2)),
                    second = tokens_slice(&passage, 0, MIN(passage.count, room - first.count)),
                    pair = tokenizer_lay_out(model->tokenizer, arena, &first, &second);
    float logit = 0;
    const bool ok = encoder_regress(reranker, arena, &pair, &logit, error);
    hit->score = logit;
    return ok;
}

bool reranker_sort(const Encoder *reranker, const char *query, HitList *hits, Error *error) {
    Arena arena = {0}, scratch = {0};
    TokenList tokens;
    bool ok = tokenizer_encode(reranker->model.tokenizer, &arena, query, &tokens, error);
    for (size_t i = 0; ok && i < hits->count; i++) {
        Hit hit = hits->items[i];
        ok = judge(reranker, &scratch, &tokens, &hit, error);
        size_t place = i;
        for (; place > 0 && hits->items[place - 1].score < hit.score; place--)
            hits->items[place] = hits->items[place - 1];
        hits->items[place] = hit;
        arena_clear(&scratch);
    }
    arena_free(&scratch);
    arena_free(&arena);
    return ok;
}
