#!/bin/sh
# Writes the C file that compiles the given files into the binary, each followed by a zero byte.
set -eu

echo '#include "assay/base/assets.h"'
n=0
for file in "$@"; do
    n=$((n + 1))
    printf '__asm__(".pushsection .rodata\\n.balign 16\\nasset_%s: .incbin \\"%s\\"\\n.byte 0\\n.popsection");\n' "$n" "$file"
    printf 'extern const char asset_%s[] __attribute__((visibility("hidden")));\n' "$n"
done
echo 'const Asset asset_table[] = {'
n=0
for file in "$@"; do
    n=$((n + 1))
    printf '    {"%s", asset_%s, %s},\n' "$file" "$n" "$(wc -c <"$file")"
done
echo '    {0}};'
