/* The nine languages of the test card, and the font that each is typeset in. */
#include "picture.h"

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
