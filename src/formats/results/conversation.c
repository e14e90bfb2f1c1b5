/* A conversation is one item: its last answer, the user's turn that asked for it, the turns before that, and
 * as the source all that tools returned. */
#include "conversation.h"

#include "assay/base/strings.h"
#include "formats/generic/path.h"
#include "messages.h"
#include "prompt_parts.h"

#include <string.h>

typedef struct {
    const Reading *reading;
    Arena *arena;
    Columns *columns;
    bool opens_texts;
    ChatMessages all;
    const char *question, *output; /* as the row's own columns have them, or NULL */
} Unfolding;

/* --- Finding the messages --- */

bool conversation_is_part(Arena *arena, const char *usual, const cJSON *column) {
    /* Every row of every table is asked, and few cells could hold a list. */
    const char *text = cJSON_GetStringValue(column);
    if (text ? !string_equal(usual, "system") && !strchr("[{(a", text[strspn(text, " \n")])
             : !json_first(column))
        return false;
    const char *key = sheet_name_key(arena, column->string);
    if (string_equal(usual, "history"))
        return column_word_is(key, " history chathistory conversationhistory ") &&
               messages_read_history(arena, column).count;
    /* A "system" may as well be the name of one. */
    if (string_equal(usual, "system"))
        return column_word_is(key, " system systemprompt systemmessage instructions ") &&
               (cJSON_IsString(column) ? column_is_prose(column->valuestring)
                                       : messages_read(arena, column, SPEAKER_SYSTEM).count > 0);
    if (string_equal(usual, "reply"))
        return column_word_is(key, " output response completion ") && !cJSON_IsString(column) &&
               messages_read(arena, column, SPEAKER_ASSISTANT).count;
    return string_equal(usual, "messages") &&
           column_word_is(key, " messages conversation conversations chat turns dialog dialogue transcript "
                               "contents request requestbody modelinput ") &&
           messages_read(arena, column, SPEAKER_USER).count;
}

/* What was mapped to the part, or else the column with a usual name for it, which then is no metadata. */
static const cJSON *take_part(const Unfolding *work, const char *part) {
    Columns *columns = work->columns;
    if (json_get(columns->extra, part) || columns->is_complete || options_get(work->reading->map, part, NULL))
        return json_get(columns->extra, part);
    cJSON *column = column_find_usual(work->arena, columns->rest, part);
    if (column)
        cJSON_AddItemToArray(json_new_array(work->arena), cJSON_DetachItemViaPointer(columns->rest, column));
    return column;
}

static ChatMessages read_field(const Unfolding *work, ColumnField field, Speaker speaker) {
    const cJSON *value = work->columns->value[field];
    const bool is_text = cJSON_IsString(value) &&
                         (!work->opens_texts || options_get(work->reading->map, field_name(field), NULL));
    return is_text ? (ChatMessages){0} : messages_read(work->arena, value, speaker);
}

static void append(Arena *arena, ChatMessages *all, ChatMessages more) {
    for (size_t i = 0; i < more.count; i++)
        LIST_PUSH(arena, all, more.items[i]);
}

/* The place of the speaker's last message before `end` that has `part` in it, or `end`. */
static size_t find_last(const ChatMessages *all, size_t end, Speaker speaker, const char *part) {
    for (size_t i = end; i-- > 0;)
        if (all->items[i].speaker == speaker && strstr(all->items[i].text, part))
            return i;
    return end;
}

static const char *own_text(Arena *arena, const cJSON *value) {
    return json_scalar(arena, cJSON_IsArray(value) && cJSON_GetArraySize(value) == 1 ? value->child : value);
}

/* Puts the messages of all the columns in order. False if there are none. */
static bool gather(Unfolding *work) {
    Arena *arena = work->arena;
    Columns *columns = work->columns;
    const ChatMessages history = messages_read_history(arena, take_part(work, "history")),
                       asked = read_field(work, FIELD_QUESTION, SPEAKER_USER),
                       reply = read_field(work, FIELD_OUTPUT, SPEAKER_ASSISTANT);
    ChatMessages sent = messages_read(arena, take_part(work, "messages"), SPEAKER_USER);
    const size_t last = find_last(&asked, asked.count, SPEAKER_USER, "");
    work->question = !asked.count                       ? own_text(arena, columns->value[FIELD_QUESTION])
                     : sent.count && last < asked.count ? asked.items[last].text
                                                        : NULL;
    work->output = reply.count ? NULL : own_text(arena, columns->value[FIELD_OUTPUT]);
    sent = sent.count ? sent : asked;
    if (!sent.count && !work->question && (sent = read_field(work, FIELD_PROMPT, SPEAKER_USER)).count)
        columns->value[FIELD_PROMPT] = NULL;
    if (!history.count && !sent.count && !reply.count)
        return false;
    const cJSON *system = take_part(work, "system");
    if (cJSON_IsString(system))
        LIST_PUSH(arena, &work->all, (ChatMessage){SPEAKER_SYSTEM, system->valuestring, .calls = NULL});
    else
        append(arena, &work->all, messages_read(arena, system, SPEAKER_SYSTEM));
    /* An agent's output may be its whole state. */
    if (find_last(&reply, reply.count, SPEAKER_USER, "") == reply.count) {
        append(arena, &work->all, history);
        append(arena, &work->all, sent);
        const bool is_history = sent.count && sent.items[sent.count - 1].speaker == SPEAKER_ASSISTANT &&
                                work->question && !columns->is_complete &&
                                find_last(&sent, sent.count, SPEAKER_USER, work->question) == sent.count &&
                                !string_equal(sent.items[sent.count - 1].text, work->output);
        if (work->question && (!sent.count || is_history))
            LIST_PUSH(arena, &work->all, (ChatMessage){SPEAKER_USER, work->question, .calls = NULL});
    }
    append(arena, &work->all, reply);
    if (reply.count) {
        columns->path[FIELD_OUTPUT] = NULL;
        columns->value[FIELD_OUTPUT] = NULL;
    }
    return true;
}

/* --- Reading them --- */

static void set_field(const Unfolding *work, ColumnField field, const cJSON *value) {
    work->columns->value[field] = value;
    work->columns->path[field] = value ? string_or(work->columns->path[field], "messages") : NULL;
    work->columns->is_mapped[field] = true;
}

static void set_text(const Unfolding *work, ColumnField field, const char *text) {
    set_field(work, field, text ? path_text_value(work->arena, text) : NULL);
}

/* Sets the output, and cuts the messages off before it. Returns why there is none, or NULL. */
static const char *take_output(Unfolding *work) {
    ChatMessages *all = &work->all;
    const size_t last = find_last(all, all->count, SPEAKER_ASSISTANT, "");
    const ChatMessage *answer = last < all->count ? &all->items[last] : NULL;
    if (work->columns->path[FIELD_OUTPUT]) {
        all->count -= answer && last + 1 == all->count;
        return work->columns->value[FIELD_OUTPUT] ? NULL : "the output is missing";
    }
    if (!answer)
        return "the conversation has no answer";
    if (answer->calls || all->items[all->count - 1].speaker == SPEAKER_TOOL)
        return "the conversation ends with a tool call and no answer";
    if (last + 1 < all->count)
        reading_note(work->reading, "the turns after the assistant's last answer are left out");
    work->output = answer->text;
    set_text(work, FIELD_OUTPUT, answer->text);
    all->count = last;
    return NULL;
}

/* Whether the source that a column gives is in the tool's result, perhaps spelt as JSON. */
static bool repeats_source(Arena *arena, const cJSON *source, const char *result) {
    enum { COMPARED_BYTE = 40 };
    const char *text = cJSON_GetStringValue(source);
    size_t size = 0;
    while (text && size < COMPARED_BYTE && (unsigned char)text[size] >= ' ' &&
           (unsigned char)text[size] < 0x80 && !strchr("\"'\\", text[size]))
        size++;
    if (text && *text &&
        (strstr(result, text) || strstr(text, result) ||
         (size >= COMPARED_BYTE / 2 && strstr(result, arena_copy(arena, text, size)))))
        return true;
    JSON_EACH(part, source) {
        if ((cJSON_IsArray(source) || json_first(part) ||
             column_is_prose(string_or(part->valuestring, ""))) &&
            repeats_source(arena, part, result))
            return true;
    }
    return false;
}

static void take_source(const Unfolding *work, const char *from_question) {
    Arena *arena = work->arena;
    const cJSON *own = work->columns->value[FIELD_SOURCE];
    const ChatMessages *all = &work->all;
    const bool has_tools = find_last(all, all->count, SPEAKER_TOOL, "") < all->count;
    cJSON *passages = cJSON_IsArray(own) ? json_copy(arena, own) : json_new_array(arena);
    if (path_is_filled(own) && !cJSON_IsArray(own))
        cJSON_AddItemToArray(passages, cJSON_Duplicate(own, true));
    const int given = cJSON_GetArraySize(passages);
    for (size_t i = 0; i < all->count; i++) {
        const char *text = all->items[i].text;
        /* A tool that submits the answer returns it, and an answer is no evidence for itself. */
        const bool is_result = all->items[i].speaker == SPEAKER_TOOL && *text &&
                               !repeats_source(arena, own, text) &&
                               !(i + 1 == all->count && i > 0 && string_equal(text, work->output) &&
                                 strstr(string_or(all->items[i - 1].calls, ""), "submit"));
        const bool is_context =
            all->items[i].speaker == SPEAKER_SYSTEM && !given &&
            (has_tools || from_question ? prompt_announces_context(text) : prompt_states_facts(arena, text));
        if (is_result || is_context)
            cJSON_AddItemToArray(passages, cJSON_CreateString(text));
    }
    if (from_question)
        cJSON_AddItemToArray(passages, cJSON_CreateString(from_question));
    const int count = cJSON_GetArraySize(passages);
    if (count > given || (has_tools && !own))
        set_field(work, FIELD_SOURCE, count == 1 ? passages->child : passages);
}

/* All that was sent, where the item's other fields would not tell it. */
static void keep_prompt(const Unfolding *work, bool is_needed) {
    Buffer text = {0};
    for (size_t i = 0; i < work->all.count; i++) {
        const ChatMessage *message = &work->all.items[i];
        is_needed |= message->speaker == SPEAKER_SYSTEM || message->speaker == SPEAKER_TOOL || message->calls;
        buffer_printf(&text, "%s%s: %s%s%s", i ? "\n\n" : "", speaker_name(message->speaker), message->text,
                      *message->text && message->calls ? "\n" : "", string_or(message->calls, ""));
        if (message->has_media)
            reading_note(work->reading, "a part of a message that is no text is left out");
    }
    const char *prompt = buffer_finish(&text, work->arena);
    if (is_needed && !work->columns->value[FIELD_PROMPT])
        set_text(work, FIELD_PROMPT, prompt);
}

/* The user's turn that is the row's question, or has it in a template, or else the last. A solver's later
 * turns, such as a critique, may quote it. */
static size_t find_question(const Unfolding *work) {
    const ChatMessages *all = &work->all;
    for (size_t i = all->count; work->columns->is_complete && i-- > 0;)
        if (all->items[i].speaker == SPEAKER_USER && string_equal(all->items[i].text, work->question))
            return i;
    const size_t place = find_last(all, all->count, SPEAKER_USER, string_or(work->question, ""));
    return place < all->count ? place : find_last(all, all->count, SPEAKER_USER, "");
}

/* In a data set of conversations, "source" is where each came from, such as "airoboros". */
static void leave_origin(const Unfolding *work) {
    enum { NAME_WORDS = 3 };
    Columns *columns = work->columns;
    const char *path = columns->path[FIELD_SOURCE],
               *text = cJSON_GetStringValue(columns->value[FIELD_SOURCE]);
    if (columns->is_mapped[FIELD_SOURCE] || !string_equal(path, "source") || string_empty(text) ||
        (unsigned char)*text >= 0x80)
        return;
    const size_t words = strings_split(work->arena, text, ' ').count;
    if (words > NAME_WORDS || (words > 1 && column_is_prose(text)))
        return;
    json_set_string(columns->rest, path, text);
    set_field(work, FIELD_SOURCE, NULL);
}

static void take_input(const Unfolding *work, EarlierTurns *turns) {
    const ChatMessages *all = &work->all;
    const size_t place = find_question(work);
    const char *turn = place < all->count ? all->items[place].text : NULL, *context = NULL, *asked = NULL;
    const bool wants_source = !options_get(work->reading->map, "source", NULL);
    leave_origin(work);
    if (!turn || !wants_source || path_is_filled(work->columns->value[FIELD_SOURCE]) ||
        !prompt_split(work->arena, turn, &context, &asked)) {
        asked = turn;
        context = turn && work->question && !string_equal(turn, work->question) &&
                          !path_is_filled(work->columns->value[FIELD_SOURCE]) &&
                          prompt_announces_context(turn)
                      ? turn
                      : NULL;
    }
    /* A template that has no more than the row's question in it is cut like any other turn. */
    const char *question = work->question && !string_equal(work->question, turn) ? work->question : asked;
    if (question && !string_equal(options_get(work->reading->map, "question", NULL), ""))
        set_text(work, FIELD_QUESTION, question);
    for (size_t i = 0; turn && i < place; i++)
        if (*all->items[i].text &&
            (all->items[i].speaker == SPEAKER_USER || all->items[i].speaker == SPEAKER_ASSISTANT))
            LIST_PUSH(work->arena, turns,
                      (EarlierTurn){speaker_name(all->items[i].speaker), all->items[i].text});
    if (wants_source)
        take_source(work, context);
    keep_prompt(work, !string_equal(question, turn) || place + 1 < all->count);
}

bool conversation_unfold(const Reading *reading, Arena *arena, Columns *columns, bool opens_texts,
                         Conversation *conversation, Error *error) {
    Unfolding work = {reading, arena, columns, .opens_texts = opens_texts};
    *conversation = (Conversation){.is_found = gather(&work)};
    if (work.all.count == 0)
        return true;
    const ChatMessage *last = &work.all.items[work.all.count - 1];
    if (work.output && !columns->is_mapped[FIELD_OUTPUT] && last->speaker == SPEAKER_ASSISTANT &&
        *last->text && !last->calls &&
        !string_equal(string_trim(arena, last->text), string_trim(arena, work.output)))
        return columns_ask(reading, FIELD_OUTPUT, columns->path[FIELD_OUTPUT], "messages[-1]", error);
    /* `--map output=` asks for the questions alone. */
    if (!string_equal(options_get(reading->map, "output", NULL), "") &&
        !string_equal(reading->kind, "question"))
        conversation->why_no_output = take_output(&work);
    if (!conversation->why_no_output)
        take_input(&work, &conversation->turns);
    columns->is_mapped[FIELD_OUTPUT] = true;
    return true;
}
