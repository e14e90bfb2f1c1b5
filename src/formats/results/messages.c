/* Reads messages as OpenAI, Anthropic, Gemini, LangChain, ShareGPT, RAGAS and OpenInference spell them. */
#include "messages.h"

#include "assay/base/strings.h"
#include "formats/generic/columns.h"
#include "formats/generic/path.h"
#include "formats/io/literal.h"

#include <string.h>

enum { MOST_WRAPPINGS = 6 };

/* The other names are as sheet_name_key gives them. */
static const struct {
    const char *name, *others;
} speakers[SPEAKER_COUNT] = {
    [SPEAKER_SYSTEM] = {"system", " system developer systemmessage "},
    [SPEAKER_USER] = {"user", " user human humanmessage prompter "},
    [SPEAKER_ASSISTANT] = {"assistant",
                           " assistant ai gpt chatgpt model bot chatbot aimessage aimessagechunk "},
    [SPEAKER_TOOL] = {"tool", " tool function observation ipython toolmessage functionresponse toolresponse "
                              "functioncalloutput customtoolcalloutput "},
};

const char *speaker_name(Speaker speaker) {
    return speakers[speaker].name;
}

static Speaker speaker_named(Arena *arena, const char *name) {
    Speaker speaker = 0;
    const char *key = name && strlen(name) < 32 ? sheet_name_key(arena, name) : "";
    while (speaker < SPEAKER_COUNT && !column_word_is(key, speakers[speaker].others))
        speaker++;
    return speaker;
}

/* The first of these members, which have spaces between, that is there and not null. */
static const cJSON *first_of(const cJSON *object, const char *keys) {
    const cJSON *found = NULL;
    for (size_t size = 0; *keys && !found; keys += size + (keys[size] == ' ')) {
        char key[32] = {0};
        size = strcspn(keys, " ");
        memcpy(key, keys, MIN(size, sizeof key - 1));
        found = json_get(object, key);
    }
    return found;
}

static void add_call(Arena *arena, ChatMessage *message, const cJSON *call) {
    if (path_is_filled(call))
        message->calls = arena_printf(arena, "%s%s%s", string_or(message->calls, ""),
                                      message->calls ? "\n" : "", json_text(arena, call));
}

/* --- Content --- */

/* A result is a text, a record, or a list of blocks, each of which is a passage. */
static void add_results(Arena *arena, const cJSON *result, ChatMessages *messages) {
    const cJSON *inner =
        first_of(result, (json_first(result) && !result->child->next) || json_get(result, "toolName")
                             ? "text content data source response json result output"
                             : "text content data source response json");
    const char *type = string_or(json_get_string(result, "type"), "");
    inner = !inner && column_word_is(type, " text json ") ? json_get(result, "value") : inner;
    if (cJSON_IsArray(result)) {
        JSON_EACH(entry, result) {
            add_results(arena, entry, messages);
        }
    } else if (string_starts(type, "image") || string_equal(type, "base64")) {
        LIST_PUSH(arena, messages, (ChatMessage){SPEAKER_TOOL, "", .has_media = true});
    } else if (inner && (*type || cJSON_GetArraySize(result) == 1 || json_get(result, "file_id") ||
                         json_get(result, "toolUseId") ||
                         (json_get(result, "name") && first_of(result, "response content")))) {
        add_results(arena, inner, messages);
    } else if (path_is_filled(result)) {
        LIST_PUSH(arena, messages,
                  (ChatMessage){SPEAKER_TOOL, string_or(json_scalar(arena, result), json_text(arena, result)),
                                .calls = NULL});
    }
}

static void add_blocks(Arena *arena, const cJSON *blocks, ChatMessage message, ChatMessages *messages) {
    Buffer text = {0};
    const size_t before = messages->count;
    bool follows_text = false;
    JSON_EACH(entry, blocks) {
        const cJSON *block = json_get(entry, "message_content") ? entry->child : entry,
                    *result = first_of(block, "toolResult functionResponse function_response");
        const char *type = string_or(json_get_string(block, "type"), ""),
                   *words = cJSON_GetStringValue(
                       cJSON_IsObject(block) ? first_of(block, "text refusal message_content.text") : block);
        words = !words && string_equal(type, "text") ? json_get_string(block, "content") : words;
        if (strstr(type, "thinking") || strstr(type, "reasoning") || cJSON_IsTrue(json_get(block, "thought")))
            continue;
        /* A reply with citations is cut into blocks in the middle of its sentences. */
        if (words && text.size && !(follows_text && message.speaker == SPEAKER_ASSISTANT))
            buffer_add_string(&text, "\n\n");
        follows_text = words != NULL;
        if (words) {
            buffer_add_string(&text, words);
        } else if (result || string_ends(type, "_result") || string_equal(type, "tool-result") ||
                   string_equal(type, "document")) {
            add_results(arena, result ? result : block, messages);
            /* The server ran the tool, and the reply goes on. */
            message.calls = NULL;
        } else if (strstr(type, "tool") || first_of(block, "toolUse functionCall function_call")) {
            add_call(arena, &message, block);
        } else {
            message.has_media = true;
        }
    }
    message.text = buffer_finish(&text, arena);
    if (*message.text || message.calls || message.has_media || messages->count == before)
        LIST_PUSH(arena, messages, message);
}

static bool are_blocks(const cJSON *value) {
    JSON_EACH(block, cJSON_IsArray(value) ? value : NULL) {
        if (json_get_string(block, "text") &&
            column_word_is(string_or(json_get_string(block, "type"), ""), " text input_text output_text "))
            return true;
    }
    return false;
}

/* --- Messages --- */

/* Responses and ShareGPT give a call, or a search with its results, an entry of its own. */
static bool add_step(Arena *arena, const cJSON *entry, const char *kind, ChatMessages *messages) {
    ChatMessage message = {SPEAKER_ASSISTANT, "", .calls = NULL};
    if (!string_ends(kind, "_call"))
        return string_equal(kind, "reasoning");
    const cJSON *results = first_of(entry, "results output");
    if (results) {
        add_results(arena, results, messages);
    } else {
        add_call(arena, &message, entry);
        LIST_PUSH(arena, messages, message);
    }
    return true;
}

static bool add_message(Arena *arena, const cJSON *entry, ChatMessages *messages) {
    static const char contents[] =
        "content message.content message.contents contents value text parts output";
    const cJSON *inner = first_of(entry, "message kwargs data"),
                *body = cJSON_IsObject(inner) ? inner : entry;
    const cJSON *role = first_of(body, "role message.role from speaker type");
    role = role ? role : path_value(arena, entry, "role|type|id[-1]");
    const cJSON *content = first_of(body, contents);
    if (cJSON_IsArray(entry) && cJSON_GetArraySize(entry) == 2) {
        role = entry->child;
        content = role->next;
    }
    const char *kind = string_or(cJSON_GetStringValue(role), "");
    ChatMessage message = {speaker_named(arena, kind), "", .calls = NULL};
    if (message.speaker == SPEAKER_COUNT)
        return add_step(arena, entry, kind, messages);
    add_call(arena, &message, first_of(body, "tool_calls message.tool_calls function_call"));
    add_call(arena, &message, json_get(body, "message.tool_calls.0.tool_call.function.name"));
    if (!content && !message.calls && !cJSON_HasObjectItem(body, "content"))
        return false;
    content = content ? content : json_get(body, "refusal");
    add_results(arena, first_of(body, "retrievalContext retrieval_context"), messages);
    if (message.speaker == SPEAKER_TOOL) {
        const size_t before = messages->count;
        add_results(arena, content, messages);
        if (messages->count == before)
            LIST_PUSH(arena, messages, message);
    } else if (cJSON_IsArray(content)) {
        add_blocks(arena, content, message, messages);
    } else {
        message.text = content ? string_or(json_scalar(arena, content), json_text(arena, content)) : "";
        LIST_PUSH(arena, messages, message);
    }
    return true;
}

/* An entry of an unknown kind may stand among messages, but an unknown speaker may not. */
static bool add_list(Arena *arena, const cJSON *list, ChatMessages *messages) {
    const size_t before = messages->count;
    JSON_EACH(entry, list) {
        if (!add_message(arena, entry, messages) && (!json_get(entry, "type") || json_get(entry, "role"))) {
            messages->count = before;
            break;
        }
    }
    return messages->count > before;
}

static bool add_value(Arena *arena, const cJSON *value, Speaker speaker, int depth, ChatMessages *messages) {
    if (cJSON_IsString(value))
        value = literal_parse(arena, value->valuestring);
    if (!json_first(value) || depth > MOST_WRAPPINGS)
        return false;
    if (are_blocks(value)) {
        add_blocks(arena, value, (ChatMessage){.speaker = speaker}, messages);
        return true;
    }
    if (cJSON_IsArray(value))
        return add_list(arena, value, messages) ||
               (!value->child->next && cJSON_IsArray(value->child) &&
                add_value(arena, value->child, speaker, depth + 1, messages));
    if (!json_get(value, "output") && add_message(arena, value, messages))
        return messages->count > 0;
    const size_t before = messages->count;
    const cJSON *system = first_of(value, "system instructions");
    if (cJSON_IsString(system))
        LIST_PUSH(arena, messages, (ChatMessage){SPEAKER_SYSTEM, system->valuestring, .calls = NULL});
    else if (are_blocks(system))
        add_blocks(arena, system, (ChatMessage){.speaker = SPEAKER_SYSTEM}, messages);
    const char *completion = path_text(arena, value, "choices[0].text|generations[0][0][!message].text"),
               *request = json_get(value, "model") && speaker == SPEAKER_USER
                              ? cJSON_GetStringValue(first_of(value, "input prompt"))
                              : NULL;
    const cJSON *inner = path_value(arena, value,
                                    "choices[0].message|candidates[0].content|generations[0][0].message|"
                                    "messages|contents|message|body|inputBodyJson|outputBodyJson");
    inner = inner ? inner : json_get(value, speaker == SPEAKER_USER ? "input" : "output");
    if (!cJSON_IsString(inner) && add_value(arena, inner, speaker, depth + 1, messages))
        return true;
    if (completion || request)
        LIST_PUSH(arena, messages,
                  (ChatMessage){completion ? SPEAKER_ASSISTANT : SPEAKER_USER, string_or(completion, request),
                                .calls = NULL});
    else
        messages->count = before;
    return messages->count > before;
}

ChatMessages messages_read(Arena *arena, const cJSON *value, Speaker speaker) {
    ChatMessages messages = {0};
    add_value(arena, value, speaker, 0, &messages);
    return messages;
}

ChatMessages messages_read_history(Arena *arena, const cJSON *value) {
    ChatMessages messages = messages_read(arena, value, SPEAKER_USER);
    if (messages.count)
        return messages;
    const cJSON *pairs = cJSON_IsString(value) ? literal_parse(arena, value->valuestring) : value;
    JSON_EACH(pair, cJSON_IsArray(pairs) ? pairs : NULL) {
        if (!cJSON_IsArray(pair) || cJSON_GetArraySize(pair) != 2 || !cJSON_IsString(pair->child) ||
            !cJSON_IsString(pair->child->next))
            return (ChatMessages){0};
        LIST_PUSH(arena, &messages, (ChatMessage){SPEAKER_USER, pair->child->valuestring, .calls = NULL});
        LIST_PUSH(arena, &messages,
                  (ChatMessage){SPEAKER_ASSISTANT, pair->child->next->valuestring, .calls = NULL});
    }
    return messages;
}
