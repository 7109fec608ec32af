-- 0.1.0 told its shards nothing. One that is down must not keep the router from being updated.
DO $$
BEGIN
    PERFORM tagging_proxy.send_routes();
EXCEPTION WHEN OTHERS THEN
    RAISE WARNING 'could not tell every shard which tenants are its own'
        USING DETAIL = SQLERRM, HINT = 'Run SELECT tagging_proxy.send_routes() once all shards answer.';
END
$$;
