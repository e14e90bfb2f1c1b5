# shellcheck shell=bash
# Completion for assay, from `assay help --format bash`.

# Prints what may stand at a place: commands, "COMMAND flags", "COMMAND --FLAG" for a flag's value, or
# "COMMAND N" for an operand. It fails for a flag that takes no value.
_assay_choices() {
    case $1 in
    # CASES
    *) return 1 ;;
    esac
}

# Prints KEY= and KEY=WORD for "COMMAND NAME", as in "score nli", or for "COMMAND " as a whole.
_assay_options() {
    case $1 in
    # OPTIONS
    esac
}

# Completes the keys of --option, or the values of the key $2, that start with $1.
_assay_option() {
    local word choices
    choices=$(for word in '' "${COMP_WORDS[@]:2}"; do _assay_options "${COMP_WORDS[1]} $word"; done)
    for word in $choices; do
        if [[ -z $2 && $word == "$1"*= ]]; then
            COMPREPLY+=("$word")
            compopt -o nospace 2>/dev/null
        elif [[ $word == "$2=$1"* && $word != *= ]]; then
            COMPREPLY+=("${word#*=}")
        fi
    done
    return 0
}

_assay() {
    local current=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]} operand=1 flag='' word place
    local before=${COMP_WORDS[*]:0:COMP_CWORD} option=' --option( =)?( ([^ =]+) =)?$'
    [[ $current == = ]] && before+=' ='
    if [[ $before =~ $option ]]; then
        COMPREPLY=()
        _assay_option "${current#=}" "${BASH_REMATCH[3]}"
        return
    fi
    # Bash makes words of their own of the = in --option KEY=VALUE and the : in a query.
    for word in "${COMP_WORDS[@]:2:COMP_CWORD > 2 ? COMP_CWORD - 2 : 0}"; do
        if [[ $word =~ ^[=:]+$ ]]; then
            flag=${flag:-none}
        elif [[ $flag ]]; then
            flag=
        elif [[ $word != -* ]]; then
            operand=$((operand + 1))
        elif _assay_choices "$command $word" >/dev/null; then
            flag=$word
        fi
    done
    if ((COMP_CWORD == 1)); then
        place=commands
    elif [[ $flag ]]; then
        place="$command $flag"
        current=${current#=}
    elif [[ $current == -* ]]; then
        place="$command flags"
    else
        place="$command $operand"
    fi
    mapfile -t COMPREPLY < <(compgen -W "$(_assay_choices "$place")" -- "$current")
}

# Where nothing matches, file names are completed.
complete -o default -F _assay assay
