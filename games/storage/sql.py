"""The hand-written reads of a bet. Building them through the ORM cost more than running them.

`{name}` stands for all the columns of the model that the caller binds to that alias.
"""

TOKEN_HOLDER = """
    SELECT {player} FROM players_token token
    JOIN players_player player ON player.id = token.player_id
    WHERE token.digest = %(digest)s
"""

# Alone in its statement: a join here would come back empty after waiting behind a rotation.
LOCKED_PLAYER = "SELECT {player} FROM players_player player WHERE player.id = %(player)s {lock}"


def balance_without_play(since: str) -> str:
    """What the balance would be had the player not played since a moment.

    That is the balance then, plus grants and adjustments since: two index look-ups, however many
    rounds were played.
    """
    return f"""COALESCE((
        SELECT balance_after_cents FROM wallet_transfer
        WHERE player_id = %(player)s AND created_at < {since}
        ORDER BY created_at DESC, id DESC LIMIT 1
    ), 0) + COALESCE((
        SELECT SUM(CASE WHEN target = 'wallet' THEN amount_cents ELSE -amount_cents END)
        FROM wallet_transfer
        WHERE player_id = %(player)s AND created_at >= {since} AND round_id IS NULL
    ), 0)"""


_PERIOD_START = """CASE loss_limit.period
    WHEN 'day' THEN %(day)s WHEN 'week' THEN %(week)s WHEN 'month' THEN %(month)s END"""

# One row per loss limit, ending with the net result in its period; one row if there is no limit.
SEAT = f"""
    SELECT {{wallet}}, {{pair}}, {{house}}, {{game_table}}, {{answered}}, {{loss_limit}},
        CASE WHEN loss_limit.id IS NOT NULL
        THEN wallet.balance_cents - ({balance_without_play(_PERIOD_START)}) END
    FROM wallet_wallet wallet
    JOIN seeds_seedpair pair ON pair.player_id = wallet.player_id AND pair.state = 'active'
    LEFT JOIN house_house house ON house.id = 1
    LEFT JOIN house_table game_table ON game_table.game = %(game)s
    LEFT JOIN rounds_answeredrequest answered
        ON answered.player_id = %(player)s AND answered.key = %(key)s
    LEFT JOIN players_losslimit loss_limit ON loss_limit.player_id = wallet.player_id
    WHERE wallet.player_id = %(player)s
"""
