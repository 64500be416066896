# Writes selection_from_r.json: R's step, update, anova and leaps. From the project's root:
#   Rscript tests/answers/selection_from_r.R        (needs jsonlite and leaps)
suppressMessages({library(leaps); library(jsonlite)})
rents <- read.csv("docs/data/rents.csv")
rents$age[c(3, 40, 77)] <- NA
complete <- na.omit(rents)  # step stops if the rows change on the way
weights <- c("area^0", "1/area")
fit <- function(formula, rule, data = complete, ...)
  do.call(lm, list(as.formula(formula), data, weights = str2lang(rule), ...))

steps <- expand.grid(stringsAsFactors = FALSE, weights = weights, criterion = c("aic", "bic"),
  direction = c("both", "backward", "forward"), formula = c(
  "rent ~ (area + age + distance + district)^2",
  "log(rent) ~ log(area) * age * district + poly(distance, 2)",
  "rent ~ area + age + distance + I(age - 2 * distance) + district/I(area^2)"))
steps$want <- Map(function(formula, rule, direction, criterion) {
  full <- fit(formula, rule)
  start <- if (direction == "forward") update(full, . ~ 1) else full
  k <- if (criterion == "aic") 2 else log(nobs(full))
  best <- step(start, formula(full), direction = direction, k = k, trace = 0)
  list(sse = I(best$anova$`Resid. Dev`), df_residual = I(best$anova$`Resid. Df`),
       score = AIC(best, k = k))
}, steps$formula, steps$weights, steps$direction, steps$criterion, USE.NAMES = FALSE)

subsets <- lapply(weights, function(rule) {
  formula <- "rent ~ area + log(area) + age + I(age^2) + distance + sqrt(distance) + I(area * age)"
  found <- summary(regsubsets(as.formula(formula), complete, weights = eval(str2lang(rule), complete)))
  list(formula = formula, weights = rule, sse = found$rss, cp = found$cp)
})

updates <- lapply(c(". ~ . + distance", "log(.) ~ . - age", ". ~ .^2"), function(change) {
  first <- fit("rent ~ area + age + district", "1/area", rents, subset = quote(district != "east" & distance < 9))
  second <- update(first, as.formula(change))
  list(change = change, n = nobs(second), coefficients = as.list(coef(second)))
})

ladder <- c("rent ~ 1", "rent ~ area + I(2 * area)", "rent ~ area + district", "rent ~ area * district + age")
tests <- do.call(anova, lapply(ladder, fit, "1/area"))
write_json(list(steps = steps, subsets = subsets, updates = updates,
                ladder = list(formulas = ladder, p_values = tests$`Pr(>F)`[-1])),
           "tests/answers/selection_from_r.json", digits = 13, auto_unbox = TRUE)
