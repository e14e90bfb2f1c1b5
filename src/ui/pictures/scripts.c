/* The nine languages of the test card, and the font that each is typeset in. */
#include "picture.h"

#include "assay/base/utf8.h"

#include <string.h>
#include <strings.h>

#define CORE "fonts-noto-core"
#define CJK "fonts-noto-cjk"

const Script scripts[SCRIPT_COUNT] = {
    {"hi", "Hindi", "Noto Sans Devanagari", CORE, "हिन्दी की कक्षा"},
    {"mr", "Marathi", "Noto Sans Devanagari", CORE, "मराठी पुस्तके"},
    {"gu", "Gujarati", "Noto Sans Gujarati", CORE, "ગુજરાતી પ્રશ્ન"},
    {"ml", "Malayalam", "Noto Sans Malayalam", CORE, "മലയാള അക്ഷരം"},
    {"ur", "Urdu", "Noto Nastaliq Urdu", CORE, "1 اردو کی کتاب 2"},
    {"zh", "Chinese", "Noto Sans CJK SC", CJK, "中文测试卡"},
    {"ja", "Japanese", "Noto Sans CJK JP", CJK, "日本語のテスト"},
    {"ko", "Korean", "Noto Sans CJK KR", CJK, "한국어 글자"},
    {"vi", "Vietnamese", "Noto Sans", CORE, "Chữ tiếng Việt"},
};

const Script *script_of(const char *lang) {
    for (size_t i = 0; lang && i < SCRIPT_COUNT; i++)
        if (strcspn(lang, "-_") == 2 && strncasecmp(lang, scripts[i].lang, 2) == 0)
            return &scripts[i];
    return NULL;
}

static bool has_any(const char *text, const char *const *letters) {
    while (*letters && !strstr(text, *letters))
        letters++;
    return *letters != NULL;
}

/* Arabic itself is not written in Nastaliq, and has letters of its own. */
static bool is_arabic(const char *text) {
    static const char *const arabic[] = {"\u0629", "\u0643", "\u0649", "\u064A", NULL};
    static const char *const urdu[] = {"\u0679", "\u0688", "\u0691", "\u06A9", "\u06BA",
                                       "\u06BE", "\u06C1", "\u06CC", "\u06D2", NULL};
    return has_any(text, arabic) && !has_any(text, urdu);
}

const char *script_guess(const char *text) {
    static const struct {
        uint32_t first, last;
        const char *lang;
    } blocks[] = {
        {0x0600, 0x077F, "ur"}, {0x0900, 0x097F, "hi"}, {0x0A80, 0x0AFF, "gu"}, {0x0D00, 0x0D7F, "ml"}};
    for (const char *rest = text; *rest;) {
        const uint32_t letter = utf8_next(&rest);
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            if (letter >= blocks[i].first && letter <= blocks[i].last)
                return i == 0 && is_arabic(text) ? "ar" : blocks[i].lang;
    }
    return NULL;
}
