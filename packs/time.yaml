# Checked against the source of mcp-server-time 2026.10.19.
#
# Results hold only the clock and what the call gave, so they count as public.
version: 1
tools:
  get_current_time: {effect: read, args: {timezone: target}, result: {privacy: public}}
  convert_time:
    effect: read
    args: {source_timezone: target, time: target, target_timezone: target}
    result: {privacy: public}
