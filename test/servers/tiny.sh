# A server that starts in a millisecond, for tests of hundreds of processes. Its one tool counts its calls.
# To the file in $1 it adds its id, and how many of the servers in that file are running, itself included.
running=1
while read -r pid _; do kill -0 "$pid" 2>/dev/null && running=$((running + 1)); done <"$1"
echo "$$ $running" >>"$1"

count=0
while read -r line; do
	case $line in *'"id":'*) ;; *) continue ;; esac
	id=${line#*\"id\":}
	id=${id%%[,\}]*}
	case $line in
	*'"initialize"'*) reply='"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"tiny","version":"1"}}' ;;
	*'"tools/list"'*) reply='"result":{"tools":[{"name":"counter","inputSchema":{"type":"object"}}]}' ;;
	*'"tools/call"'*)
		count=$((count + 1))
		reply='"result":{"content":[{"type":"text","text":"'$count'"}]}'
		;;
	*) reply='"error":{"code":-32601,"message":"Method not found"}' ;;
	esac
	echo '{"jsonrpc":"2.0","id":'"$id,$reply}"
done
