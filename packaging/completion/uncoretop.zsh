#compdef uncoretop
# zsh completion for uncoretop. Commands and options come from --help, and names from `list`.

local program=${(Q)words[1]/#\~/$HOME} before=$words[CURRENT-1] command kind
local -a commands kinds items source=(${(M)words[1,CURRENT-1]:#--demo(|=*)})
local -i rest=$words[(i)--]

if ((rest < CURRENT)); then
	shift $rest words
	((CURRENT -= rest))
	_normal
	return
fi
commands=(${(f)"$($program --help 2>/dev/null |
	sed -n '/^uncoretop [a-z]/{N;s/^uncoretop \([a-z-]*\).*\n */\1:/p;}')"})
items=(${commands%%:*})
command=${${${words[2,CURRENT-1]}:*items}[1]}
[[ $before == --demo ]] && before=
if [[ $PREFIX == --*=* ]]; then
	before=${PREFIX%%=*}
	compset -P 1 '*='
fi

case $before in
-m | --metrics | metrics) kinds=(metrics) ;;
-e | --event | events) kinds=(events) ;;
explain) kinds=(metrics events) ;;
-f | --format) compadd text csv json folded html ;;
--per) compadd system socket node core cpu cha imc upi stack port device all ;;
-v | --view) compadd overview cha memory io topdown cores procs links events ;;
--theme) compadd dark light colorblind mono ;;
--demo) compadd snb ivb hsx bdx skx clx icx spr emr gnr srf max cxl gpu ;;
-p | --pid) _pids ;;
-o | --output | --events-dir | --solve | --hash) _files ;;
-[dnCSG] | --interval | --count | --cpu | --socket | --cgroup | --listen | --keep | --max-size | --from | --to | --fail-on | --size) _message value ;;
blame) compadd cycles misses remote contention faults ;;
list) compadd metrics events ;;
*)
	if [[ $PREFIX == -* ]]; then
		items=(${(f)"$($program $command --help 2>/dev/null |
			sed -n 's/^  ....\(--[a-z-]*\).*   *\([^ ].*\)/\1:\2/p')"})
		_describe option items
	elif [[ -z $command ]]; then
		_describe command commands
	else
		_files
	fi
	;;
esac

for kind in $kinds; do
	compset -P '*,'
	items=(${${(f)"$($program list $kind $source 2>/dev/null)"}%% *})
	compadd -M 'm:{a-zA-Z}={A-Za-z}' -a items
done
