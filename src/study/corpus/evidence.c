/* Puts the corpus, the web and a reranker behind one Searcher. */
#include "assay/study/corpus/evidence.h"

#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/scorers/reranker.h"
#include "assay/store/corpus.h"
#include "evidence_web.h"

#include <pthread.h>

#define SOURCE_CORPUS "corpus"
enum { RERANKED_HITS = 20 };

typedef struct {
    Searcher searcher;
    pthread_mutex_t turn;
    Arena arena; /* the corpus's own, since it grows while other threads use the caller's */
    const Searcher *corpus;
    bool uses_corpus;
    LIST(WebSource *) webs;
    bool reranks;
    Encoder reranker;
} Sources;

static bool read_options(Arena *arena, const Options *options, Sources *sources, Error *error) {
    const StringList names = strings_split(arena, option_text(search_options, options, "sources"), ',');
    if (names.count == 0)
        return error_usage(error,
                           "the option sources is empty; name corpus, or a [search NAME] of your config");
    for (size_t i = 0; i < names.count; i++) {
        if (string_equal(names.items[i], SOURCE_CORPUS)) {
            sources->uses_corpus = true;
            continue;
        }
        WebSource *web = web_find(arena, names.items[i] + (names.items[i][0] == '@'), error);
        if (!web)
            return false;
        LIST_PUSH(arena, &sources->webs, web);
    }
    const char *model = options_get(options, "reranker", NULL);
    sources->reranks = model != NULL;
    return !model || reranker_settle(arena, model, &sources->reranker, error);
}

bool evidence_settle(Store *store, Arena *arena, const Options *options, SearchScope *scope, Error *error) {
    Sources sources = {0};
    CorpusState state = {0};
    if (!read_options(arena, options, &sources, error) ||
        (store && !store_corpus_state(store, &state, error)))
        return false;
    /* Even a search of the web alone has its terms weighed by the corpus. */
    *scope = (SearchScope){.study = store ? store_path(store) : NULL,
                           .passage_count = state.passage_count,
                           .identity = state.digest};
    for (size_t i = 0; i < sources.webs.count; i++)
        scope->identity = web_identify(sources.webs.items[i], scope->identity);
    if (sources.reranks) {
        Scorer described = {0};
        encoder_describe(arena, &sources.reranker, &described);
        scope->identity = uid_add_string(scope->identity, described.revision);
    }
    return true;
}

bool evidence_configure_scorer(Store *store, Arena *arena, const ScorerSpec *spec, Scorer *scorer,
                               Error *error) {
    const ScorerType *type = scorer_type_find(spec->name);
    ScorerSpec settled = *spec;
    return (!type || !type->searches ||
            evidence_settle(store, arena, &spec->options, &settled.scope, error)) &&
           scorer_configure(arena, &settled, scorer, error);
}

/* The sources' scores cannot be compared, so they take turns: each one's best, then each one's second. */
static HitList interleave(Arena *arena, const HitList *lists, size_t count, size_t k) {
    HitList hits = {0};
    Map seen = {0};
    for (size_t place = 0; place < k; place++)
        for (size_t i = 0; i < count; i++) {
            if (place >= lists[i].count || (*map_put_string(arena, &seen, lists[i].items[place].id))++)
                continue;
            Hit hit = lists[i].items[place];
            hit.score = count > 1 ? 1.0 / (double)(place + 1) : hit.score;
            LIST_PUSH(arena, &hits, hit);
        }
    return hits;
}

static bool gather(Sources *sources, Arena *arena, const char *query, size_t k, HitList *hits, Error *error) {
    const size_t wanted = sources->reranks ? MAX(k, (size_t)RERANKED_HITS) : k;
    HitList *lists = ARENA_NEW(arena, HitList, sources->webs.count + 1);
    size_t count = 0;
    if (sources->uses_corpus &&
        !sources->corpus->search(sources->corpus->context, arena, query, wanted, &lists[count++], error))
        return false;
    for (size_t i = 0; i < sources->webs.count; i++)
        if (!web_search(sources->webs.items[i], arena, query, wanted, &lists[count++], error))
            return false;
    *hits = interleave(arena, lists, count, wanted);
    if (sources->reranks && !reranker_sort(&sources->reranker, query, hits, error))
        return false;
    hits->count = MIN(hits->count, k);
    return true;
}

static bool search(void *context, Arena *arena, const char *query, size_t k, HitList *hits, Error *error) {
    Sources *sources = context;
    *hits = (HitList){0};
    pthread_mutex_lock(&sources->turn);
    const bool ok = gather(sources, arena, query, MIN(k, (size_t)SEARCH_HIT_LIMIT), hits, error);
    pthread_mutex_unlock(&sources->turn);
    return ok;
}

static int64_t count_passages(void *context, const char *term) {
    Sources *sources = context;
    pthread_mutex_lock(&sources->turn);
    const int64_t count = sources->corpus->frequency(sources->corpus->context, term);
    pthread_mutex_unlock(&sources->turn);
    return count;
}

static void close_sources(void *object) {
    Sources *sources = object;
    pthread_mutex_destroy(&sources->turn);
    arena_free(&sources->arena);
}

const Searcher *evidence_open(Store *store, Arena *arena, const Options *options, const SearchScope *scope,
                              size_t threads, Error *error) {
    Sources *sources = ARENA_NEW(arena, Sources, 1);
    sources->searcher = (Searcher){scope->passage_count, search, count_passages, sources};
    pthread_mutex_init(&sources->turn, NULL);
    arena_defer(arena, close_sources, sources);
    Arena *own = &sources->arena;
    const bool ok =
        read_options(own, options, sources, error) &&
        (sources->corpus = store_open_searcher(store, own, scope->passage_count, error)) != NULL &&
        (!sources->reranks ||
         encoder_load(own, &(Scorer){.spec.threads = threads}, &sources->reranker, error));
    return ok ? &sources->searcher : NULL;
}

bool evidence_attach(Store *store, Arena *arena, Scorer *scorer, Error *error) {
    const ScorerSpec *spec = &scorer->spec;
    if (!scorer->type->searches)
        return true;
    scorer->searcher = evidence_open(store, arena, &spec->options, &spec->scope,
                                     scorer->is_threaded ? spec->threads : 1, error);
    return scorer->searcher != NULL;
}
