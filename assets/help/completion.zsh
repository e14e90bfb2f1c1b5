#compdef assay
# Completion for assay, from `assay help --format zsh`.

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
