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

_assay() {
    local current=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]} operand=1 flag='' word place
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
