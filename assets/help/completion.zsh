#compdef assay
# Completion for assay, from `assay help --format zsh`.

# Prints KEY= and KEY=WORD for "COMMAND NAME", as in "score nli", or for "COMMAND " as a whole.
_assay_options() {
    case $1 in
    # OPTIONS
    esac
}

_assay_option() {
    local word key
    local -a choices
    for word in '' $words[2,-1]; do choices+=($(_assay_options "$words[1] ${word%%:*}")); done
    if [[ $PREFIX == *=* ]]; then
        key=${PREFIX%%=*}
        compset -P 1 '*='
        compadd -- ${${(M)choices:#$key=?*}#*=} || _files
    else
        compadd -S '' -- ${(M)choices:#*=}
    fi
}

if ((CURRENT == 2)); then
    local -a described=(
        # COMMANDS
    )
    _describe command described || _files
    return
fi

shift words
((CURRENT--))
case $words[1] in
    # CASES
    *) _files ;;
esac
