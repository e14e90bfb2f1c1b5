/* Tells the encoding of a sample. ICU's own detector needs running text, and data files are mostly ASCII, so
 * each candidate decodes the sample, and the one whose result is least surprising wins. */
#include "assay/text/encoding.h"

#include "assay/base/utf8.h"
#include "charset.h"

#include <string.h>
#include <unicode/uchar.h>
#include <unicode/ustring.h>

/* Surprise is a rough number of bits. */
enum { ASCII_BITS = 5, STRAY_BITS = 16, INVALID_BITS = 40, LONGEST_SAMPLE = 64 * 1024 };

static const UChar common_latin[] = u"àáâãäåæçèéêëíîïñóôõöøùúûüßÉ‘’“”–—…€£°«»\u00A0";
static const UChar common_han[] = u"的一是不了人我在有他这中大来上国个到说们为子和你地出道也时年得就那要下以"
                                  u"生会自着去之过家学对可她里后小么心多"
                                  u"天而能好都然没日于起还发成事只作当想看文无开手十用主行方又如前所本见经头"
                                  u"面公同三已老从动两长知民样现分将外但"
                                  u"身些与高意进把法此实回二理美点月明其种声全工己话儿者向情部正名定女问力机"
                                  u"给等几很业最间新什打便位因重被走电四"
                                  u"第门相次东政海口使教西再平真听世气信北少关并内加化由却代军产入先山五太水"
                                  u"万市眼体别处总才场师书比住员九笑性通"
                                  u"目华报立马命张活难神数件安表原车白应路期叫死常提感金何更反合放做系计或司"
                                  u"利受光王果亲界及今京务制解各任至清物"
                                  u"台象记边共风战干接它许八特觉望直服林题建南度统色字请交爱让认算论百吃义科"
                                  u"怎元社术结六功指思非流每青管夫连远资"
                                  u"队跟带花快条院变联言权往展该领传近留红治决周保达办运武半候七必城父强步完"
                                  u"深区即求品士转量空众技轻程告江语英基"
                                  u"式李息写呢识极令黄德收钱未持取设始版双历越史商千片容研像找友站广改议形早"
                                  u"房音火际则首单据导影失网香似专石若校"
                                  u"读志飞观争究包组造落视济喜离虽坐集编谈府拉黑且随格尽讲布微母调局根准团段"
                                  u"终乐切级克精哪官示冷域答案模型输错误"
                                  u"确否评测试价源茶饭菜酒肉鱼鸡鸭烤谢欢州省刘陈杨赵";
static const UChar common_hangul[] = u"가각간갈감갑값강같개객거건걸검것게겠격견결경계고곡곤골공과관광교구국군"
                                     u"굴궁권귀규그극근글금급기긴길김까께꽃끝"
                                     u"나난날남났내냐너넘네녀년념녕노논농높누눈뉴느는늘능니님다단달담답당대더"
                                     u"던데도독돈돌동되된될됩두드든들등디따때"
                                     u"떤떻또라락란람랑래량러런럼렇레려력련렬렸령례로록론롭료루류르른를름리린"
                                     u"림립마막만많말맛망맞매머먹메며면명몇모"
                                     u"목몰못무문물뭐미민및바박밖반받발밥방배백버번벌범법베변별병보복본볼봉부"
                                     u"북분불브비빈빔빠사산살삼상새색생서석선"
                                     u"설성세셨소속손송쇠수숙순술스슨습승시식신실심십싶쓰씨아악안않알암았앙앞"
                                     u"애야약양어억언얼엄업없었에여역연열였영"
                                     u"예오온올와완왔왕왜외요욕용우운울움워원월위유육윤으은을음응의이익인일읽"
                                     u"임입있자작잘잠장재저적전절점접정제져조"
                                     u"족존좀종좋좌죠주죽준줄중즈즐증지직진질집짜째찌차착찬참창찾채책처천철첫"
                                     u"청체쳐초총최추축출충취측치친침카커코콘"
                                     u"크큰클키타탄탈태택터테토통투트특틀티파판팔패페편평포폭표품풍프플피필하"
                                     u"학한할함합항해했행향허험혁현협형호혹혼"
                                     u"홍화확환활황회효후훈휴희히힘";

/* A character that is not ASCII, with its bytes. */
typedef struct {
    UChar32 code_point, previous;
    uint8_t lead, last;
    size_t size;
} Decoded;

static bool is_ascii_letter(UChar32 code_point) {
    return (code_point | 0x20) >= 'a' && (code_point | 0x20) <= 'z';
}

static int utf8_bits(Decoded character) {
    if (u_strchr32(common_latin, character.code_point))
        return 5;
    return character.size == 2 ? 14 : 11;
}

static int latin_bits(Decoded character) {
    if (character.code_point < 0xA0)
        return INVALID_BITS;
    const bool is_odd_capital = u_isupper(character.code_point) && u_islower(character.previous);
    return (u_strchr32(common_latin, character.code_point) ? 6 : 9) + (character.previous >= 0x80 ? 4 : 0) +
           (is_odd_capital ? 4 : 0);
}

static int japanese_bits(Decoded character) {
    if (character.size == 1)
        return 10; /* half-width katakana */
    if (character.lead <= 0x83)
        return character.lead == 0x81 && character.last > 0x7A ? 12 : 7; /* signs and kana */
    return character.lead >= 0x88 && character.lead <= 0x98 ? 11 : 19;
}

static int chinese_bits(Decoded character) {
    if (character.size != 2 || character.lead < 0xA1 || character.last < 0xA1)
        return 11 * (int)MAX(character.size, (size_t)2);
    if (character.lead == 0xA1 || character.lead == 0xA3 || u_strchr32(common_han, character.code_point))
        return 9;
    return character.lead >= 0xB0 && character.lead <= 0xD7 ? 13 : 17;
}

static int korean_bits(Decoded character) {
    if (character.lead < 0xA1 || character.last < 0xA1)
        return 24;
    if (u_strchr32(common_hangul, character.code_point))
        return 8;
    return character.lead == 0xA1 ? 10 : character.lead >= 0xB0 && character.lead <= 0xC8 ? 14 : 19;
}

typedef struct {
    const char *name;
    int (*bits)(Decoded character);
    int invalid_bits;
    int mixing_bits; /* for a character that touches an ASCII letter */
} Candidate;

static const Candidate candidates[] = {
    {"windows-1252", latin_bits, INVALID_BITS, 0}, {"Shift_JIS", japanese_bits, INVALID_BITS, 4},
    {"GB18030", chinese_bits, INVALID_BITS, 4},    {"EUC-KR", korean_bits, INVALID_BITS, 4},
    {"UTF-8", utf8_bits, STRAY_BITS, 0},
};

/* INT64_MAX if the candidate can read nothing but the ASCII. */
static int64_t surprise(const Candidate *candidate, const char *data, size_t size, bool is_whole) {
    UConverter *converter = charset_open(candidate->name);
    if (!converter)
        return INT64_MAX;
    int64_t bits = 0;
    bool has_read = false;
    UChar32 previous = 0;
    for (const char *cursor = data, *end = data + size; cursor < end;) {
        const char *start = cursor;
        if ((uint8_t)*cursor < 0x80) {
            previous = (uint8_t)*cursor++;
            bits += ASCII_BITS;
            continue;
        }
        UErrorCode status = U_ZERO_ERROR;
        const UChar32 code_point = ucnv_getNextUChar(converter, &cursor, end, &status);
        if (status == U_TRUNCATED_CHAR_FOUND && !is_whole)
            break;
        if (U_FAILURE(status) || cursor == start) {
            ucnv_reset(converter);
            cursor = start + 1;
            bits += candidate->invalid_bits;
            continue;
        }
        const size_t step = (size_t)(cursor - start);
        bits += candidate->bits((Decoded){code_point, previous, (uint8_t)*start, (uint8_t)cursor[-1], step});
        bits += (is_ascii_letter(previous) + (cursor < end && is_ascii_letter((uint8_t)*cursor))) *
                candidate->mixing_bits;
        previous = code_point;
        has_read = true;
    }
    ucnv_close(converter);
    return has_read ? bits : INT64_MAX;
}

static const char *least_surprising(const char *data, size_t size, bool is_whole) {
    /* The ASCII at the start says nothing, but for the letter just before its end. */
    for (; size > 1 && (uint8_t)data[0] < 0x80 && (uint8_t)data[1] < 0x80; size--)
        data++;
    const Candidate *best = &candidates[0];
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        const int64_t bits = surprise(&candidates[i], data, MIN(size, (size_t)LONGEST_SAMPLE),
                                      is_whole && size <= LONGEST_SAMPLE);
        if (bits < least) {
            least = bits;
            best = &candidates[i];
        }
    }
    return best->name;
}

static const char *marked_encoding(const char *data, size_t size) {
    static const struct {
        const char *mark, *name;
        size_t size;
    } marks[] = {{"\xEF\xBB\xBF", "UTF-8", 3},
                 {"\xFF\xFE\0\0", "UTF-32LE", 4},
                 {"\0\0\xFE\xFF", "UTF-32BE", 4},
                 {"\xFF\xFE", "UTF-16LE", 2},
                 {"\xFE\xFF", "UTF-16BE", 2}};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (size >= marks[i].size && memcmp(data, marks[i].mark, marks[i].size) == 0)
            return marks[i].name;
    return NULL;
}

static const char *utf32_encoding(const char *data, size_t size) {
    size_t zeros[4] = {0};
    for (size_t i = 0; i < size; i++)
        zeros[i % 4] += data[i] == 0;
    const size_t quads = size / 4;
    if (zeros[3] >= quads && zeros[2] * 4 > quads && zeros[0] < quads)
        return "UTF-32LE";
    if (zeros[0] >= quads && zeros[1] * 4 > quads && zeros[3] < quads)
        return "UTF-32BE";
    return NULL;
}

/* Even a file in Chinese has ASCII, whose high bytes are zero. Separators tell the byte order best, since
 * a letter such as 一 (4E00) reads as "N" the other way round. */
static const char *utf16_encoding(const char *data, size_t size, bool is_utf8) {
    size_t ascii[2] = {0}, separators[2] = {0};
    for (size_t i = 0; i < size - size % 2; i++) {
        if (data[i ^ 1] == 0 && data[i] != 0 && (uint8_t)data[i] < 0x80) {
            ascii[i % 2]++;
            separators[i % 2] += strchr("\n\t ,\"", data[i]) != NULL;
        }
    }
    const bool is_big = separators[0] == separators[1] ? ascii[1] > ascii[0] : separators[1] > separators[0];
    const size_t found = ascii[is_big], pairs = size / 2;
    const size_t enough = is_utf8 ? MAX(pairs / 10, (size_t)3) : MAX(pairs / 500, (size_t)2);
    if (pairs == 0 || found < MIN(enough, pairs))
        return NULL;
    return is_big ? "UTF-16BE" : "UTF-16LE";
}

/* Whether the rest is the start of a UTF-8 sequence. */
static bool is_cut_sequence(const char *rest, size_t size) {
    const uint8_t lead = (uint8_t)rest[0];
    for (size_t i = 1; i < MIN(size, (size_t)4); i++)
        if ((rest[i] & 0xC0) != 0x80)
            return false;
    return lead >= 0xC2 && lead <= 0xF4 && size < (lead < 0xE0 ? 2U : lead < 0xF0 ? 3U : 4U);
}

const char *encoding_detect(const char *data, size_t size, bool is_whole, bool *is_guess) {
    *is_guess = false;
    const size_t valid = utf8_valid_size(data, size);
    const bool is_utf8 = valid == size || (!is_whole && is_cut_sequence(data + valid, size - valid));
    const char *name = marked_encoding(data, size);
    if (!name && size > 0 && memchr(data, 0, size)) {
        name = utf32_encoding(data, size);
        name = name ? name : utf16_encoding(data, size, is_utf8);
    }
    if (name || is_utf8)
        return name ? name : "UTF-8";
    name = least_surprising(data, size, is_whole);
    *is_guess = strcmp(name, "UTF-8") != 0;
    return name;
}
