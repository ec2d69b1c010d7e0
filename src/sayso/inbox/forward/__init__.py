"""Forwarding: keep tracing tools, webhooks and Slack in step with the inbox.

The feed only says which sessions have changed. For each of those, a `forwarder` compares what the
inbox holds now with the `ledger` of what may have reached its target, and sends the difference. So
a retry, a kill and a restored backup are all the same case, and erased text is never there to send.

`targets` are what the team has added, and `service` gives each one forwarder among all workers.
`mirror` serves the tracing tools, with an `outline` of each session and its `traces`. `notices`
serves those that can only be told. `kinds` has what each one's API needs.
"""
