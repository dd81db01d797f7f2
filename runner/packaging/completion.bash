# Bash completion for cyclebook. Commands and options come from its own help, so they cannot go stale.

_cyclebook() {
    local word=${COMP_WORDS[COMP_CWORD]} words
    if ((COMP_CWORD == 1)); then
        words="--help --version $("$1" --help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p')"
    elif [[ $word == -* ]]; then
        words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p')
    else
        case ${COMP_WORDS[COMP_CWORD - 1]} in
        --paper) words="a4 letter" ;;
        --figure-format) words="pdf svg png" ;;
        --fail-on) words="slower faster missing slower,missing slower,faster,missing" ;;
        --syntax) words="intel att nasm" ;;
        --bits) words="32 64" ;;
        --reuse)
            compopt -o filenames 2>/dev/null
            mapfile -t COMPREPLY < <(compgen -d -- "$word")
            return
            ;;
        *) return ;; # `complete -o default` then offers file names
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _cyclebook cyclebook
