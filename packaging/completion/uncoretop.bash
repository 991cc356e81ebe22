# bash completion for uncoretop. Commands and options come from --help, and names from `list`.

# Offers the words of standard input that start with $word, each after $head.
_uncoretop_offer() {
	local each
	while read -r each _; do
		[[ ${each,,} == "${word,,}"* ]] && COMPREPLY+=("$head$each")
	done
}

_uncoretop_words() {
	_uncoretop_offer < <(printf '%s\n' "$@")
}

# Completes the last item of a list of metrics or events.
_uncoretop_names() {
	[[ $word == *,* ]] && head=${word%,*},
	word=${word##*,}
	_uncoretop_offer < <("$program" list "$1" "${source[@]}" 2>/dev/null)
}

_uncoretop() {
	local program=${1/#\~/$HOME} word=$2 before=$3 head='' command='' source=() commands i

	COMPREPLY=()
	commands=$("$program" --help 2>/dev/null | sed -n 's/^uncoretop \([a-z][a-z-]*\).*/\1/p')
	for ((i = 1; i < COMP_CWORD; i++)); do
		if [[ ${COMP_WORDS[i]} == -- ]]; then
			((i + 1 < COMP_CWORD)) || _uncoretop_offer < <(compgen -c -- "$word")
			return 0
		fi
		[[ ${COMP_WORDS[i]} == --demo ]] && source=(--demo)
		[[ -z $command && $'\n'$commands$'\n' == *$'\n'"${COMP_WORDS[i]}"$'\n'* ]] &&
			command=${COMP_WORDS[i]}
	done
	# bash splits --option=value at the sign.
	[[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
	[[ $before == --demo && " $3 ${COMP_WORDS[COMP_CWORD]} " != *' = '* ]] && before=

	# It also splits a tracepoint at its colon.
	for i in $((COMP_CWORD - 1)) "$COMP_CWORD"; do
		if ((i > 2)) && [[ ${COMP_WORDS[i]} == : && ${COMP_WORDS[i - 2]} == @(-e|--event|=) ]]; then
			_uncoretop_offer < <("$program" list events "${COMP_WORDS[i - 1]##*,}:*" 2>/dev/null | cut -d: -f2)
			return 0
		fi
	done

	case $before in
	-m | --metrics) _uncoretop_names metrics ;;
	-e | --event) _uncoretop_names events ;;
	-f | --format) _uncoretop_words text csv json folded html ;;
	--per) _uncoretop_words system socket node core cpu cha imc upi stack port device all ;;
	-v | --view) _uncoretop_words overview cha memory io topdown cores procs links events ;;
	--theme) _uncoretop_words dark light colorblind mono ;;
	--demo) _uncoretop_words snb ivb hsx bdx skx clx icx spr emr gnr srf max cxl gpu ;;
	-[dnoCSpG] | --interval | --count | --output | --cpu | --socket | --pid | --cgroup) ;;
	--events-dir | --listen | --keep | --max-size | --from | --to | --fail-on | --size | --solve | --hash) ;;
	blame) _uncoretop_words cycles misses remote contention faults ;;
	list) _uncoretop_words metrics events ;;
	metrics | events) _uncoretop_names "$before" ;;
	explain) _uncoretop_names metrics; _uncoretop_names events ;;
	*)
		if [[ $word == -* ]]; then
			_uncoretop_offer < <("$program" ${command:+"$command"} --help 2>/dev/null |
				sed -n 's/^  ....\(--[a-z-]*\).*/\1/p')
		elif [[ -z $command ]]; then
			_uncoretop_offer <<<"$commands"
		fi
		;;
	esac
	return 0
}

complete -o default -F _uncoretop uncoretop
