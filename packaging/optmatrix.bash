# Bash completion for optmatrix. Options come from --help, so they cannot fall behind.
_optmatrix() {
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices=
    if [ "$COMP_CWORD" -eq 1 ]; then
        choices="$("$1" --help | sed -n 's/^  optmatrix \([a-z]*\) .*/\1/p') --help --version"
    elif [[ $word == -* ]]; then
        choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE '^ +(-., )?--[a-z-]+' | grep -oE -- '--.*')
    else
        case ${COMP_WORDS[1]}:$previous in
        report:--format) choices='text md comment json html csv lnt folded' ;;
        history:--format) choices='text md json html' ;;
        diff:--format) choices='text md json' ;;
        bisect:bisect) choices='flags cure pass profile versions' ;;
        *:--method) choices='auto lockstep solo' ;;
        *:--metric) choices='time compile-time instructions:u cycles:u' ;;
        *:--layout) choices='auto off' ;;
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word" | sort -u)
}
complete -o default -F _optmatrix optmatrix
