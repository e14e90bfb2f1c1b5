/* Detecting and decoding encodings. The C library's iconv writes the samples. */
#include "assay/base/strings.h"
#include "assay/text/encoding.h"
#include "support/texts.h"

#include <iconv.h>

typedef struct {
    char *data;
    size_t size;
} Bytes;

static Bytes encode(Arena *arena, const char *text, const char *encoding) {
    size_t left = strlen(text), room = left * 4;
    char *in = arena_string(arena, text), *data = ARENA_NEW(arena, char, room), *out = data;
    iconv_t converter = iconv_open(encoding, "UTF-8");
    assert_int_equal(iconv(converter, &in, &left, &out, &room), 0);
    iconv_close(converter);
    return (Bytes){data, (size_t)(out - data)};
}

static const char *decode(Arena *arena, Bytes bytes, const char *encoding, size_t step) {
    Error error;
    Buffer utf8 = {0};
    Decoder *decoder = decoder_open(encoding, &error);
    assert_ok(decoder, &error);
    for (size_t at = 0; at < bytes.size; at += step)
        assert_ok(decoder_feed(decoder, bytes.data + at, MIN(step, bytes.size - at), false, &utf8, &error),
                  &error);
    assert_ok(decoder_feed(decoder, NULL, 0, true, &utf8, &error), &error);
    decoder_close(decoder);
    return buffer_finish(&utf8, arena);
}

static void unicode_is_recognised_with_or_without_a_mark(void **state) {
    Arena *arena = *state;
    static const char *const names[] = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"};
    const char *const texts[] = {
        "id,output\n1,plain\n", "编号,回答\n1,答案是一心一意一起一样一直一般喜欢吃北京烤鸭😀\n",
        "नाम,उत्तर\n1,यह सही है\n", arena_printf(arena, "output\n%s", texts_repeat(arena, "a😀", 5000))};
    for (size_t i = 0; i < COUNT_OF(names) * COUNT_OF(texts) * 2; i++) {
        const char *name = names[i / 2 % COUNT_OF(names)], *text = texts[i / 2 / COUNT_OF(names)];
        const Bytes bytes = encode(arena, arena_printf(arena, "%s%s", i % 2 ? "\uFEFF" : "", text), name);
        bool is_guess = true;
        assert_string_equal(encoding_detect(bytes.data, bytes.size, true, &is_guess), name);
        assert_false(is_guess);
        assert_string_equal(decode(arena, bytes, name, 1), text);
        assert_string_equal(decode(arena, bytes, name, bytes.size), text);
    }
}

static void a_legacy_encoding_is_told_rightly_or_not_at_all(void **state) {
    Arena *arena = *state;
    static const char *const samples[][2] = {
        {"windows-1252",
         "café|naïve|Müller|Größe|it’s “fine”|São João|ação|¿Qué?|€5|20°C|a – b|École|l’été|don’t"},
        {"Shift_JIS", "東京|こんにちは|日本語のテキスト|ラーメン|寿司|大阪は晴れです。|表示|AIモデル"},
        {"GB18030", "北京|你好|我喜欢吃北京烤鸭|上海|中文|宫保鸡丁|这是答案。|再见|AI模型|臺灣的天氣"},
        {"EUC-KR", "서울|안녕하세요|한국어|김치|비빔밥|부산은 맑습니다.|감사합니다|AI 모델"},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        const StringList words = strings_split(arena, samples[i][1], '|');
        for (size_t k = 0; k < words.count * 2; k++) {
            const char *text = arena_printf(
                arena, k % 2 ? "id,output\n1,%s\n" : "{\"output\": \"See %s\\n\"}\n", words.items[k / 2]);
            const Bytes bytes = encode(arena, text, i == 1 ? "CP932" : samples[i][0]);
            bool is_guess = false;
            const char *name = encoding_detect(bytes.data, bytes.size, true, &is_guess);
            assert_true(is_guess == (name != NULL));
            assert_string_equal(decode(arena, bytes, string_or(name, samples[i][0]), 3), text);
        }
    }
}

static void damaged_or_cut_utf8_is_still_utf8(void **state) {
    (void)state;
    static const char *const samples[] = {
        "", "caf\xC3", "a,\xE5\x8C", "café \xFF ok\n", "北京 \xE9 ok\n", "it’s \x92 fine\n", "سلام \x80\n"};
    bool is_guess = true;
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        assert_string_equal(encoding_detect(samples[i], strlen(samples[i]), false, &is_guess), "UTF-8");
        assert_false(is_guess);
    }
    assert_string_equal(encoding_detect("a,b\n1,\0\n", 8, true, &is_guess), "UTF-8");
}

static void bad_bytes_fail_after_the_text_before_them(void **state) {
    (void)state;
    static const char *const cases[][3] = {{"UTF-8", "ok\n\xFFmore", "byte 0xFF is not valid UTF-8"},
                                           {"UTF-8", "ok\n\xC0\x80", "byte 0xC0"},
                                           {"Shift_JIS", "ok\n\x93", "ends in the middle"}};
    Error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer utf8 = {0};
        Decoder *decoder = decoder_open(cases[i][0], &error);
        assert_false(decoder_feed(decoder, cases[i][1], strlen(cases[i][1]), true, &utf8, &error));
        assert_string_equal(buffer_string(&utf8), "ok\n");
        assert_contains(error.message, cases[i][2]);
        decoder_close(decoder);
        buffer_free(&utf8);
    }
    assert_null(decoder_open("morse", &error));
    assert_contains(error.message, "unknown encoding \"morse\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        arena_test(unicode_is_recognised_with_or_without_a_mark),
        arena_test(a_legacy_encoding_is_told_rightly_or_not_at_all),
        arena_test(damaged_or_cut_utf8_is_still_utf8),
        arena_test(bad_bytes_fail_after_the_text_before_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
