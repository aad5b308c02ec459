"""Model-written answers in the styles that learners use. They test the checks."""

from autograder.authoring.answers import right, wrong

ANSWERS = [
    right(
        "monty_hall",
        "plain-python",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for game in range(n):
                car = random.randint(1, 3)
                pick = random.randint(1, 3)
                opened = random.choice([d for d in (1, 2, 3) if d != pick and d != car])
                if switch:
                    pick = random.choice([d for d in (1, 2, 3) if d != pick and d != opened])
                if pick == car:
                    wins += 1
            return wins / n
        """,
    ),
    right(
        "monty_hall",
        "slow-numpy-choice",
        """
        def monty_hall(n, switch):
            doors, won = np.array([1, 2, 3]), []
            for _ in range(n):
                car, pick = rng.choice(doors), rng.choice(doors)
                opened = rng.choice(np.setdiff1d(doors, [car, pick]))
                won.append((6 - pick - opened if switch else pick) == car)
            return np.mean(won)
        """,
    ),
    right(
        "monty_hall",
        "vectorised",
        """
        def monty_hall(n, switch):
            car, pick = np.random.randint(0, 3, (2, n))
            return np.mean(car != pick) if switch else np.mean(car == pick)
        """,
    ),
    right(
        "monty_hall",
        "always-door-one",
        """
        def monty_hall(n, switch):
            return np.mean((rng.integers(3, size=n) == 0) != switch)
        """,
    ),
    right(
        "monty_hall",
        "shuffled-prizes",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for _ in range(n):
                prizes = ["goat", "car", "goat"]
                random.shuffle(prizes)
                first = prizes.pop(0)
                prizes.remove("goat")
                wins += (prizes[0] if switch is True else first) == "car"
            return wins / n
        """,
    ),
    right(
        "monty_hall",
        "helper-with-sets",
        """
        import secrets

        def play(switch):
            car, pick = secrets.randbelow(3), secrets.randbelow(3)
            opened = min({0, 1, 2} - {car, pick})
            return car == (({0, 1, 2} - {pick, opened}).pop() if switch else pick)

        def monty_hall(n, switch):
            return sum(play(switch) for _ in range(n)) / n
        """,
    ),
    right(
        "monty_hall",
        "pandas",
        """
        import pandas as pd

        def monty_hall(n, switch):
            games = pd.DataFrame(rng.integers(3, size=(n, 2)), columns=["car", "pick"])
            stays = (games.car == games.pick).mean()
            return 1 - stays if switch else stays
        """,
    ),
    wrong(
        "monty_hall",
        "binomial-draw",
        """
        from scipy.stats import binom

        def monty_hall(n, switch):
            return binom.rvs(n, 2 / 3 if switch else 1 / 3) / n
        """,
    ),
    right(
        "monty_hall",
        "host-tries-again-and-prints",
        """
        import random

        def monty_hall(n, switch):
            played = wins = 0
            while played < n:
                car, pick, opened = (random.randrange(3) for _ in range(3))
                while opened in (car, pick):
                    opened = random.randrange(3)
                wins += car == (3 - pick - opened if switch == True else pick)
                played += 1
            print(wins, "wins")
            return wins / played
        """,
    ),
    wrong(
        "monty_hall",
        "swapped",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for game in range(n):
                car = random.randint(1, 3)
                pick = random.randint(1, 3)
                opened = random.choice([d for d in (1, 2, 3) if d != pick and d != car])
                if not switch:
                    pick = random.choice([d for d in (1, 2, 3) if d != pick and d != opened])
                if pick == car:
                    wins += 1
            return wins / n
        """,
        hint="wrong way round",
    ),
    wrong(
        "monty_hall",
        "counts-losses",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for game in range(n):
                car = random.randint(1, 3)
                pick = random.randint(1, 3)
                opened = random.choice([d for d in (1, 2, 3) if d != pick and d != car])
                if switch:
                    pick = random.choice([d for d in (1, 2, 3) if d != pick and d != opened])
                if pick != car:
                    wins += 1
            return wins / n
        """,
        hint="count the losses",
    ),
    wrong(
        "monty_hall",
        "compares-with-text",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for game in range(n):
                car = random.randint(1, 3)
                pick = random.randint(1, 3)
                opened = random.choice([d for d in (1, 2, 3) if d != pick and d != car])
                if switch == "yes":
                    pick = random.choice([d for d in (1, 2, 3) if d != pick and d != opened])
                if pick == car:
                    wins += 1
            return wins / n
        """,
        hint="no difference",
    ),
    wrong(
        "monty_hall",
        "always-switches",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for game in range(n):
                car = random.randint(1, 3)
                pick = random.randint(1, 3)
                opened = random.choice([d for d in (1, 2, 3) if d != pick and d != car])
                if True:
                    pick = random.choice([d for d in (1, 2, 3) if d != pick and d != opened])
                if pick == car:
                    wins += 1
            return wins / n
        """,
        hint="even when",
    ),
    wrong(
        "monty_hall",
        "host-may-show-car",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for game in range(n):
                car = random.randint(1, 3)
                pick = random.randint(1, 3)
                opened = random.choice([d for d in (1, 2, 3) if d != pick])
                if switch:
                    pick = random.choice([d for d in (1, 2, 3) if d != pick and d != opened])
                if pick == car:
                    wins += 1
            return wins / n
        """,
        hint="never opens the car",
    ),
    wrong(
        "monty_hall",
        "host-may-open-pick",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for game in range(n):
                car = random.randint(1, 3)
                pick = random.randint(1, 3)
                opened = random.choice([d for d in (1, 2, 3) if d != car])
                if switch:
                    pick = random.choice([d for d in (1, 2, 3) if d != pick and d != opened])
                if pick == car:
                    wins += 1
            return wins / n
        """,
        hint="player's door",
    ),
    wrong(
        "monty_hall",
        "may-switch-back",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for game in range(n):
                car = random.randint(1, 3)
                pick = random.randint(1, 3)
                opened = random.choice([d for d in (1, 2, 3) if d != pick and d != car])
                if switch:
                    pick = random.choice([d for d in (1, 2, 3) if d != opened])
                if pick == car:
                    wins += 1
            return wins / n
        """,
        hint="back on the first pick",
    ),
    wrong(
        "monty_hall",
        "may-take-open-door",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for game in range(n):
                car = random.randint(1, 3)
                pick = random.randint(1, 3)
                opened = random.choice([d for d in (1, 2, 3) if d != pick and d != car])
                if switch:
                    pick = random.choice([d for d in (1, 2, 3) if d != pick])
                if pick == car:
                    wins += 1
            return wins / n
        """,
        hint="the open one",
    ),
    wrong(
        "monty_hall",
        "switches-twice",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for game in range(n):
                car = random.randint(1, 3)
                pick = random.randint(1, 3)
                opened = random.choice([d for d in (1, 2, 3) if d != pick and d != car])
                if switch:
                    for d in (1, 2, 3):
                        if d != pick and d != opened:
                            pick = d
                if pick == car:
                    wins += 1
            return wins / n
        """,
        hint="back on the first pick",
    ),
    wrong(
        "monty_hall",
        "host-goes-first",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for _ in range(n):
                car = random.randrange(3)
                opened = random.choice([d for d in range(3) if d != car])
                pick = random.choice([d for d in range(3) if d != opened])
                wins += car == (3 - pick - opened if switch else pick)
            return wins / n
        """,
        hint="in their order",
    ),
    wrong(
        "monty_hall",
        "two-doors",
        """
        def monty_hall(n, switch):
            car, pick = rng.integers(1, 3, (2, n))
            return np.mean((car == pick) != switch)
        """,
        hint="leaves `b` out",
    ),
    wrong(
        "monty_hall",
        "four-doors",
        """
        import random

        def monty_hall(n, switch):
            return sum((random.randint(0, 3) == random.randint(0, 3)) != switch for _ in range(n)) / n
        """,
        hint="four doors",
    ),
    wrong(
        "monty_hall",
        "doors-numbered-two-ways",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for game in range(n):
                car = random.randint(0, 2)
                pick = random.randint(1, 3)
                opened = random.choice([d for d in (1, 2, 3) if d != pick and d != car])
                if switch:
                    pick = random.choice([d for d in (1, 2, 3) if d != pick and d != opened])
                if pick == car:
                    wins += 1
            return wins / n
        """,
        hint="in the same way",
    ),
    wrong(
        "monty_hall",
        "count",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for game in range(n):
                car = random.randint(1, 3)
                pick = random.randint(1, 3)
                opened = random.choice([d for d in (1, 2, 3) if d != pick and d != car])
                if switch:
                    pick = random.choice([d for d in (1, 2, 3) if d != pick and d != opened])
                if pick == car:
                    wins += 1
            return wins
        """,
        hint="number of wins",
    ),
    wrong(
        "monty_hall",
        "percentage",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for game in range(n):
                car = random.randint(1, 3)
                pick = random.randint(1, 3)
                opened = random.choice([d for d in (1, 2, 3) if d != pick and d != car])
                if switch:
                    pick = random.choice([d for d in (1, 2, 3) if d != pick and d != opened])
                if pick == car:
                    wins += 1
            return 100 * wins / n
        """,
        hint="percentage",
    ),
    wrong(
        "monty_hall",
        "floor-division",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for game in range(n):
                car = random.randint(1, 3)
                pick = random.randint(1, 3)
                opened = random.choice([d for d in (1, 2, 3) if d != pick and d != car])
                if switch:
                    pick = random.choice([d for d in (1, 2, 3) if d != pick and d != opened])
                if pick == car:
                    wins += 1
            return wins // n
        """,
        hint="rounds down",
    ),
    wrong(
        "monty_hall",
        "rounded",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for game in range(n):
                car = random.randint(1, 3)
                pick = random.randint(1, 3)
                opened = random.choice([d for d in (1, 2, 3) if d != pick and d != car])
                if switch:
                    pick = random.choice([d for d in (1, 2, 3) if d != pick and d != opened])
                if pick == car:
                    wins += 1
            return round(wins / n, 4)
        """,
        hint="unrounded",
    ),
    wrong(
        "monty_hall",
        "one-game-short",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for game in range(1, n):
                car = random.randint(1, 3)
                pick = random.randint(1, 3)
                opened = random.choice([d for d in (1, 2, 3) if d != pick and d != car])
                if switch:
                    pick = random.choice([d for d in (1, 2, 3) if d != pick and d != opened])
                if pick == car:
                    wins += 1
            return wins / n
        """,
        hint="n - 1",
    ),
    wrong(
        "monty_hall",
        "one-game-over",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for game in range(n + 1):
                car = random.randint(1, 3)
                pick = random.randint(1, 3)
                opened = random.choice([d for d in (1, 2, 3) if d != pick and d != car])
                if switch:
                    pick = random.choice([d for d in (1, 2, 3) if d != pick and d != opened])
                if pick == car:
                    wins += 1
            return wins / n
        """,
        hint="n + 1",
    ),
    wrong(
        "monty_hall",
        "divides-by-loop-variable",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for game in range(n):
                car = random.randint(1, 3)
                pick = random.randint(1, 3)
                opened = random.choice([d for d in (1, 2, 3) if d != pick and d != car])
                if switch:
                    pick = random.choice([d for d in (1, 2, 3) if d != pick and d != opened])
                if pick == car:
                    wins += 1
            return wins / game
        """,
        hint="Divide by n",
    ),
    wrong(
        "monty_hall",
        "returns-inside-loop",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for game in range(n):
                car = random.randint(1, 3)
                pick = random.randint(1, 3)
                opened = random.choice([d for d in (1, 2, 3) if d != pick and d != car])
                if switch:
                    pick = random.choice([d for d in (1, 2, 3) if d != pick and d != opened])
                if pick == car:
                    wins += 1
                return wins / n
        """,
        hint="Only one game",
    ),
    wrong(
        "monty_hall",
        "seed-inside",
        """
        import random

        def monty_hall(n, switch):
            random.seed(1)
            wins = 0
            for game in range(n):
                car = random.randint(1, 3)
                pick = random.randint(1, 3)
                opened = random.choice([d for d in (1, 2, 3) if d != pick and d != car])
                if switch:
                    pick = random.choice([d for d in (1, 2, 3) if d != pick and d != opened])
                if pick == car:
                    wins += 1
            return wins / n
        """,
        hint="seed outside",
    ),
    wrong(
        "monty_hall",
        "stayers-not-counted",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for game in range(n):
                car = random.randint(1, 3)
                pick = random.randint(1, 3)
                opened = random.choice([d for d in (1, 2, 3) if d != pick and d != car])
                if switch:
                    pick = random.choice([d for d in (1, 2, 3) if d != pick and d != opened])
                if switch and pick == car:
                    wins += 1
            return wins / n
        """,
        hint="stays never wins",
    ),
    wrong(
        "monty_hall",
        "pick-is-car",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for game in range(n):
                car = random.randint(1, 3)
                pick = car
                opened = random.choice([d for d in (1, 2, 3) if d != pick and d != car])
                if switch:
                    pick = random.choice([d for d in (1, 2, 3) if d != pick and d != opened])
                if pick == car:
                    wins += 1
            return wins / n
        """,
        hint="always picks the car",
    ),
    wrong(
        "monty_hall",
        "switchers-not-counted",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for game in range(n):
                car = random.randint(1, 3)
                pick = random.randint(1, 3)
                opened = random.choice([d for d in (1, 2, 3) if d != pick and d != car])
                if switch:
                    pick = random.choice([d for d in (1, 2, 3) if d != pick and d != opened])
                if not switch and pick == car:
                    wins += 1
            return wins / n
        """,
        hint="switches never wins",
    ),
    wrong(
        "monty_hall",
        "switch-always-wins",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for game in range(n):
                car = random.randint(1, 3)
                pick = random.randint(1, 3)
                opened = random.choice([d for d in (1, 2, 3) if d != pick and d != car])
                if switch:
                    pick = random.choice([d for d in (1, 2, 3) if d != pick and d != opened])
                if switch or pick == car:
                    wins += 1
            return wins / n
        """,
        hint="always wins",
    ),
    wrong(
        "monty_hall",
        "prints",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for game in range(n):
                car = random.randint(1, 3)
                pick = random.randint(1, 3)
                opened = random.choice([d for d in (1, 2, 3) if d != pick and d != car])
                if switch:
                    pick = random.choice([d for d in (1, 2, 3) if d != pick and d != opened])
                if pick == car:
                    wins += 1
            print(wins / n)
        """,
        hint="Use `return`",
        share=0.5,
    ),
    wrong(
        "monty_hall",
        "ignores-n",
        """
        import random

        def monty_hall(n, switch):
            wins = 0
            for game in range(1000):
                car = random.randint(1, 3)
                pick = random.randint(1, 3)
                opened = random.choice([d for d in (1, 2, 3) if d != pick and d != car])
                if switch:
                    pick = random.choice([d for d in (1, 2, 3) if d != pick and d != opened])
                if pick == car:
                    wins += 1
            return wins / 1000
        """,
        hint="never uses `n`",
    ),
    wrong(
        "monty_hall",
        "one-game-repeated",
        """
        def monty_hall(n, switch):
            car, pick = rng.integers(3, size=2)
            return np.mean([(car == pick) != switch for _ in range(n)])
        """,
        hint="afresh",
    ),
    wrong(
        "monty_hall",
        "theory",
        """
        def monty_hall(n, switch):
            return 2 / 3 if switch else 1 / 3
        """,
        hint="Play the games",
    ),
    wrong(
        "monty_hall",
        "rough-chances",
        """
        def monty_hall(n, switch):
            return rng.binomial(n, 0.66 if switch else 0.34) / n
        """,
        hint="Play each game",
    ),
    wrong(
        "monty_hall",
        "both-strategies",
        """
        def monty_hall(n, switch):
            stays = np.mean(rng.integers(3, size=n) == 0)
            return stays, 1 - stays
        """,
        hint="never uses `switch`",
    ),
    right("host_goes_first", "capital", 'host_goes_first = "C"'),
    right("host_goes_first", "bracketed", 'host_goes_first = "(c)"'),
    wrong("host_goes_first", "chose-a", 'host_goes_first = "a"', hint="how many doors"),
    wrong("host_goes_first", "chose-b", 'host_goes_first = "b"', hint="had not picked"),
    wrong("host_goes_first", "chose-d", 'host_goes_first = "d"', hint="nothing tells"),
    right(
        "many_doors",
        "plain-python",
        """
        import random

        def many_doors(n, doors):
            wins = 0
            for _ in range(n):
                car, pick = random.randrange(doors), random.randrange(doors)
                opened = random.choice([d for d in range(doors) if d != pick and d != car])
                wins += car == random.choice([d for d in range(doors) if d != pick and d != opened])
            return wins / n
        """,
    ),
    right(
        "many_doors",
        "vectorised",
        """
        def many_doors(n, doors):
            missed = rng.integers(doors, size=n) != 0
            return np.mean(missed & (rng.integers(doors - 2, size=n) == 0))
        """,
    ),
    wrong(
        "many_doors",
        "host-opens-all",
        """
        def many_doors(n, doors):
            return np.mean(rng.integers(doors, size=n) != 0)
        """,
        hint="just one door",
    ),
    wrong(
        "many_doors",
        "may-take-open-door",
        """
        import random

        def many_doors(n, doors):
            wins = 0
            for _ in range(n):
                car, pick = random.randrange(doors), random.randrange(doors)
                opened = random.choice([d for d in range(doors) if d != pick and d != car])
                wins += car == random.choice([d for d in range(doors) if d != pick])
            return wins / n
        """,
        hint="no better than staying",
    ),
    wrong(
        "many_doors",
        "may-switch-back",
        """
        import random

        def many_doors(n, doors):
            wins = 0
            for _ in range(n):
                car, pick = random.randrange(doors), random.randrange(doors)
                opened = random.choice([d for d in range(doors) if d != pick and d != car])
                wins += car == random.choice([d for d in range(doors) if d != opened])
            return wins / n
        """,
        hint="first pick again",
    ),
    wrong(
        "many_doors",
        "three-doors",
        """
        import random

        def many_doors(n, doors):
            wins = 0
            for _ in range(n):
                car, pick = random.randrange(3), random.randrange(3)
                opened = random.choice([d for d in range(3) if d != pick and d != car])
                wins += car == random.choice([d for d in range(3) if d != pick and d != opened])
            return wins / n
        """,
        hint="still has three",
    ),
    wrong(
        "many_doors",
        "always-four-doors",
        """
        import random

        def many_doors(n, doors):
            wins = 0
            for _ in range(n):
                car, pick = random.randrange(4), random.randrange(4)
                opened = random.choice([d for d in range(4) if d != pick and d != car])
                wins += car == random.choice([d for d in range(4) if d != pick and d != opened])
            return wins / n
        """,
        hint="always has four",
    ),
    wrong(
        "many_doors",
        "count",
        """
        import random

        def many_doors(n, doors):
            wins = 0
            for _ in range(n):
                car, pick = random.randrange(doors), random.randrange(doors)
                opened = random.choice([d for d in range(doors) if d != pick and d != car])
                wins += car == random.choice([d for d in range(doors) if d != pick and d != opened])
            return wins
        """,
        hint="number of wins",
    ),
    right("other_door", "sum", "def other_door(pick, opened): return 6 - pick - opened"),
    wrong(
        "other_door",
        "list",
        "def other_door(pick, opened): return [6 - pick - opened]",
        hint="`[0]`",
    ),
    wrong("switch_chance", "half", "switch_chance = 0.5", hint="three equally likely"),
    wrong(
        "monty_hall",
        "list-for-a-door",
        """
        def monty_hall(n, switch):
            wins = 0
            for _ in range(n):
                car, pick = int(rng.integers(3)), int(rng.integers(3))
                opened = rng.choice([d for d in range(3) if d != pick and d != car])
                if switch:
                    pick = [d for d in range(3) if d != pick and d != opened]
                wins += pick == car
            return wins / n
        """,
        hint="`[0]`",
    ),
    wrong(
        "many_doors",
        "first-doors",
        """
        def many_doors(n, doors):
            wins = 0
            for _ in range(n):
                car, pick = rng.integers(doors, size=2)
                goats = [d for d in range(doors) if d != pick and d != car]
                opened = goats[0]
                closed = [d for d in range(doors) if d != pick and d != opened]
                wins += car == closed[0]
            return wins / n
        """,
        hint="at random",
    ),
    wrong(
        "many_doors",
        "a-door-too-many",
        """
        def many_doors(n, doors):
            wins = 0
            for _ in range(n):
                car, pick = rng.integers(doors + 1, size=2)
                goats = [d for d in range(doors + 1) if d != pick and d != car]
                opened = rng.choice(goats)
                closed = [d for d in range(doors + 1) if d != pick and d != opened]
                wins += car == rng.choice(closed)
            return wins / n
        """,
        hint="door too many",
    ),
    wrong(
        "many_doors",
        "a-door-too-few",
        """
        def many_doors(n, doors):
            wins = 0
            for _ in range(n):
                car, pick = rng.integers(1, doors, size=2)
                goats = [d for d in range(1, doors) if d != pick and d != car]
                opened = rng.choice(goats)
                closed = [d for d in range(1, doors) if d != pick and d != opened]
                wins += car == rng.choice(closed)
            return wins / n
        """,
        hint="empty",
    ),
    wrong(
        "many_doors",
        "numbered-two-ways",
        """
        def many_doors(n, doors):
            wins = 0
            for _ in range(n):
                car, pick = rng.integers(1, doors + 1, size=2)
                goats = [d for d in range(doors) if d != pick and d != car]
                opened = rng.choice(goats)
                closed = [d for d in range(doors) if d != pick and d != opened]
                wins += car == rng.choice(closed)
            return wins / n
        """,
        hint="in the same way",
    ),
    wrong(
        "monty_hall",
        "quoted-true",
        """
        def monty_hall(n, switch):
            c = rng.integers(1, 4, n)
            p = rng.integers(1, 4, n)
            if switch == "True":
                return np.mean(c != p)
            return np.mean(c == p)
        """,
        hint="without quotes",
    ),
    wrong(
        "many_doors",
        "one-door-short",
        """
        def many_doors(n, doors):
            import random

            w = 0
            for _ in range(n):
                D = range(1, doors)
                c = random.choice(D)
                p = random.choice(D)
                h = random.choice([d for d in D if d != c and d != p])
                w += random.choice([d for d in D if d != p and d != h]) == c
            return w / n
        """,
        hint="leaves `b` out",
    ),
    wrong(
        "monty_hall",
        "switch-to-a-list",
        """
        import random
        def monty_hall(n, switch):
            wins = 0
            for _ in range(n):
                car, pick = random.randint(1, 3), random.randint(1, 3)
                opened = random.choice([d for d in [1, 2, 3] if d not in (pick, car)])
                if switch:
                    pick = [d for d in [1, 2, 3] if d not in (pick, opened)]
                wins += pick == car
            return wins / n
        """,
        hint="never wins",
        share=0.5,
    ),
    wrong(
        "monty_hall",
        "wins-from-one-draw",
        "def monty_hall(n, switch): return rng.binomial(n, (1 + switch) / 3) / n",
        hint="Play each game",
        share=0,
    ),
    wrong(
        "many_doors",
        "wins-from-one-draw",
        "def many_doors(n, doors): return rng.binomial(n, (1 - 1 / doors) / (doors - 2)) / n",
        hint="Play each game",
        share=0,
    ),
]
