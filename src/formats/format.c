/* The table of formats. */
#include "assay/formats/format.h"

#include "assay/base/strings.h"

const OptionSpec format_file_options[] = {
    {"encoding", TAKES_TEXT("NAME"), NULL, "the files' encoding (detected)"},
    {"sheet", TAKES_TEXT("NAME"), NULL, "a workbook's sheet (the first visible)"},
    {"hidden", TAKES_FLAG, "no", "read hidden rows and columns too"},
    {0},
};

/* The most particular first: nearly any row could pass for a native one. */
const Format *const format_table[] = {&format_brat,
                                      &format_label_studio,
                                      &format_argilla,
                                      &format_prodigy,
                                      &format_evialign,
                                      &format_predictions,
                                      &format_ragtruth,
                                      &format_faithbench,
                                      &format_mushroom,
                                      &format_factscore,
                                      &format_lettucedetect,
                                      &format_gradedveribench,
                                      &format_bbq,
                                      &format_stereoset,
                                      &format_crows,
                                      &format_holisticbias,
                                      &format_valeu,
                                      &format_results,
                                      &format_doccano,
                                      &format_camellia,
                                      &format_ratings,
                                      &format_rows,
                                      &format_labels,
                                      &format_native,
                                      &format_xlsx,
                                      &format_csv,
                                      &format_flat,
                                      &format_html,
                                      NULL};

const Format *format_require(const char *name, bool for_writing, Error *error) {
    const char *names[COUNT_OF(format_table)];
    StringList known = {.items = names};
    for (const Format *const *format = format_table; *format; format++) {
        if (for_writing ? !format_is_written(*format) : !(*format)->read)
            continue;
        if (string_equal((*format)->name, name))
            return *format;
        names[known.count++] = (*format)->name;
    }
    strings_unknown(error, ERROR_USAGE, for_writing ? "export format" : "format", name, &known);
    return NULL;
}
