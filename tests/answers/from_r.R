# Writes from_r.json: R's answers on the example data. From the project's root:
#   Rscript tests/answers/from_r.R        (needs car, sandwich and jsonlite)
suppressMessages({library(car); library(sandwich); library(jsonlite)})
rents <- read.csv("docs/data/rents.csv")
cases <- list(
  list("rent ~ ."),
  list("rent ~ . - distance"),
  list("log(rent) ~ log(area) * district + distance"),
  list("log10(rent) ~ (log2(area) + age + distance)^2", weights = "age"),
  list("rent/area ~ district/distance - 1"),
  list("sqrt(rent) ~ poly(age, 3) + poly(area, 2, raw = TRUE)"),
  list("rent ~ scale(area) + scale(age, scale = FALSE) + distance"),
  list("rent ~ district:I(age > 45) + area - 1"),
  list("rent ~ I(age > 45) * relevel(factor(district), ref = 'river')", weights = "area"),
  list("rent ~ district + area %in% district"),
  list("rent ~ factor(age %/% 31, levels = 0:2, labels = c('new', 'mid', 'old')) + I(1e5/area**2)"),
  list("rent ~ age:area + area + pmax(age - 50, 0) + I(district %in% c('east', 'north'))"),
  list("rent ~ poly(log(area), 2):district + sin(2 * pi * age/90)"),
  list("rent ~ area + I(2 * area) + age")
)
answer <- function(case) {
  rents_weights <- if (!is.null(case$weights)) rents[[case$weights]]
  fit <- lm(as.formula(case[[1]]), rents, weights = rents_weights)
  full_rank <- !anyNA(coef(fit))
  limits <- suppressWarnings(predict(fit, rents[11:13, ], interval = "prediction", weights = 1))
  inflation <- if (full_rank && "(Intercept)" %in% names(coef(fit))) suppressMessages(vif(fit))
  Filter(Negate(is.null), list(
    formula = case[[1]], weights = case$weights, names = names(coef(fit)), n = nobs(fit),
    coefficients = unname(coef(fit)), standard_errors = unname(sqrt(diag(vcov(fit)))),
    aic = AIC(fit), bic = BIC(fit), type_1 = anova(fit)[, "Sum Sq"],
    type_2 = if (full_rank) Anova(fit)[, "Sum Sq"],
    robust = if (full_rank) sapply(paste0("HC", 0:3), function(k) unname(sqrt(diag(vcovHC(fit, k)))),
                                   simplify = FALSE),
    robust_f = if (full_rank) head(suppressMessages(Anova(fit, white.adjust = "hc3"))$F, -1),
    vif = if (is.matrix(inflation)) unname(inflation[, 1]) else unname(inflation),
    cooks_distance = unname(head(cooks.distance(fit), 3)), upper = unname(limits[, "upr"])
  ))
}
lines <- sapply(cases, function(case) toJSON(answer(case), digits = I(12), na = "null", auto_unbox = TRUE))
writeLines(c("[", paste(lines, collapse = ",\n"), "]"), "tests/answers/from_r.json")
