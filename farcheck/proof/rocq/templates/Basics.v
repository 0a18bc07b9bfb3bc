(* Lemmas on logic, whole numbers and arithmetic. Rocq checks them, so a reader need not. *)
Require Export Lra Classical.
Require Import Lia ClassicalEpsilon PropExtensionality.
Require Export FunctionalExtensionality.
Require Export Farcheck.Definitions.

(* The names that a proof gives to its terms are unfolded before any of these. *)
Global Strategy 10 [whole each some when the sum minimum sigmoid Phi root eventually approaches converges limit
  diverges semidefinite definite inverse not iff Rle Rdiv IZR pow exp ln sqrt Rabs Rmax Rmin PI asin
  sin cos atan floor whole_power determinant lambda_max point_of gradient differentiable convex lipschitz smooth].

Lemma nor_left {A B} : ~ (A \/ B) -> ~ A. Proof. tauto. Qed.
Lemma nor_right {A B} : ~ (A \/ B) -> ~ B. Proof. tauto. Qed.
Lemma nimp_left {A B : Prop} : ~ (A -> B) -> A. Proof. tauto. Qed.
Lemma nimp_right {A B : Prop} : ~ (A -> B) -> ~ B. Proof. tauto. Qed.
Lemma not_not {A} : ~ ~ A -> A. Proof. tauto. Qed.
Lemma not_true : ~ True -> False. Proof. tauto. Qed.
Lemma or_cases {A B} : A \/ B -> ~ A -> ~ B -> False. Proof. tauto. Qed.
Lemma nand_cases {A B} : ~ (A /\ B) -> ~ ~ A -> ~ ~ B -> False. Proof. tauto. Qed.
Lemma imp_cases {A B : Prop} : (A -> B) -> ~ ~ A -> ~ B -> False. Proof. tauto. Qed.
Lemma apart_cases {a b} : a <> b -> ~ a < b -> ~ b < a -> False. Proof. lra. Qed.
Lemma transport {A B : Prop} : A = B -> A -> B. Proof. now intros ->. Qed.
Lemma iff_eq (A B : Prop) : (A <-> B) -> A = B. Proof. apply propositional_extensionality. Qed.
Lemma eq_iff (A B : Prop) : A = B -> (A <-> B). Proof. intros ->; tauto. Qed.
Lemma the_spec {A} (d : A) P : (exists x, P x) -> P (the d P). Proof. apply epsilon_spec. Qed.

Lemma congr {A B} {f g : A -> B} {a b} : f = g -> a = b -> f a = g b. Proof. congruence. Qed.
Lemma pointwise {A B} (f g : A -> B) : (forall x, f x = g x) -> f = g.
Proof. apply functional_extensionality. Qed.
Lemma forall_ext {A} (P Q : A -> Prop) : (forall x, P x = Q x) -> (forall x, P x) = forall x, Q x.
Proof. intro E; now rewrite (pointwise P Q E). Qed.
Lemma exists_ext {A} (P Q : A -> Prop) : (forall x, P x = Q x) -> (exists x, P x) = exists x, Q x.
Proof. intro E; now rewrite (pointwise P Q E). Qed.
Lemma forall_whole_ext (P Q : R -> Prop) :
  (forall i, whole i -> P i = Q i) -> (forall i, whole i -> P i) = forall i, whole i -> Q i.
Proof. intro E; apply iff_eq; split; intros H i w; [rewrite <- E | rewrite E]; auto. Qed.
Lemma exists_whole_ext (P Q : R -> Prop) :
  (forall i, whole i -> P i = Q i) -> (exists i, whole i /\ P i) = exists i, whole i /\ Q i.
Proof. intro E; apply iff_eq; split; intros (i & w & H); exists i; [rewrite <- E | rewrite E]; auto. Qed.
Lemma each_ext n P Q : each n (fun i => P i = Q i) -> each n P = each n Q.
Proof. intro E; apply iff_eq; split; intros H i w r; [rewrite <- E | rewrite E]; auto. Qed.
Lemma some_ext n P Q : each n (fun i => P i = Q i) -> some n P = some n Q.
Proof. intro E; apply iff_eq; split; intros (i & w & r & H); exists i; [rewrite <- E | rewrite E]; auto. Qed.
Lemma implies_ext (A B C D : Prop) : A = C -> (C -> B = D) -> (A -> B) = (C -> D).
Proof. intros -> E; apply iff_eq; split; intros H c; [rewrite <- E | rewrite E]; auto. Qed.
Lemma each_true n : each n (fun _ => True) = True. Proof. now apply iff_eq. Qed.
Lemma forall_real_constant (P : Prop) : (R -> P) = P.
Proof. apply iff_eq; split; auto; intro H; exact (H 0). Qed.
Lemma forall_point_constant (P : Prop) : (point -> P) = P.
Proof. apply iff_eq; split; auto; intro H; exact (H id). Qed.
Lemma forall_integer_constant (P : Prop) : (forall i, whole i -> P) = P.
Proof. apply iff_eq; split; auto; intro H; apply (H 0); now exists 0%Z. Qed.
Lemma ge_meaning a b : (a >= b) = (b <= a). Proof. apply iff_eq; lra. Qed.
Lemma some_meaning n P : some n P = ~ each n (fun i => ~ P i).
Proof. apply iff_eq; unfold some, each; split; [firstorder | intro H; apply NNPP; firstorder]. Qed.
Lemma exists_meaning {A} (P : A -> Prop) : (exists x, P x) = ~ forall x, ~ P x.
Proof. apply iff_eq; split; [firstorder | apply not_all_not_ex]. Qed.
Lemma exists_whole_meaning P : (exists i, whole i /\ P i) = ~ forall i, whole i -> ~ P i.
Proof. apply iff_eq; split; [firstorder | intro H; apply NNPP; firstorder]. Qed.

Lemma whole_number k : whole (IZR k). Proof. now exists k. Qed.
Lemma whole_nat k : whole (INR k). Proof. rewrite INR_IZR_INZ; apply whole_number. Qed.
Lemma whole_add a b : whole a -> whole b -> whole (a + b).
Proof. intros [j ->] [k ->]; rewrite <- plus_IZR; apply whole_number. Qed.
Lemma whole_mul a b : whole a -> whole b -> whole (a * b).
Proof. intros [j ->] [k ->]; rewrite <- mult_IZR; apply whole_number. Qed.
Lemma whole_neg a : whole a -> whole (- a).
Proof. intros [j ->]; rewrite <- opp_IZR; apply whole_number. Qed.
Lemma whole_abs a : whole a -> whole (Rabs a).
Proof. intros [j ->]; rewrite <- abs_IZR; apply whole_number. Qed.
Lemma whole_pow k a : whole a -> whole (a ^ k).
Proof. intros [j ->]; rewrite pow_IZR; apply whole_number. Qed.
Lemma whole_max a b : whole a -> whole b -> whole (Rmax a b). Proof. now apply Rmax_case. Qed.
Lemma whole_min a b : whole a -> whole b -> whole (Rmin a b). Proof. now apply Rmin_case. Qed.
Lemma whole_relu a : whole a -> whole (relu a). Proof. intro; apply whole_max, whole_number; auto. Qed.
Lemma whole_floor a : whole (floor a). Proof. apply whole_number. Qed.
Lemma whole_ceil a : whole (ceil a). Proof. apply whole_neg, whole_floor. Qed.
Lemma whole_apart a b : whole a -> whole b -> a + 1 <= b \/ a = b \/ b + 1 <= a.
Proof.
  intros [j ->] [k ->]; rewrite <- !plus_IZR.
  destruct (Z.lt_total j k) as [H | [-> | H]]; [left | tauto | right; right]; apply IZR_le; lia.
Qed.

Lemma when_true (P : Prop) a b : P -> when P a b = a.
Proof. unfold when; destruct excluded_middle_informative; tauto. Qed.
Lemma when_false (P : Prop) a b : ~ P -> when P a b = b.
Proof. unfold when; destruct excluded_middle_informative; tauto. Qed.
Lemma when_is_true (P : Prop) a b : P = True -> when P a b = a. Proof. intros ->; now apply when_true. Qed.
Lemma when_is_false (P : Prop) a b : P = False -> when P a b = b. Proof. intros ->; now apply when_false. Qed.
Lemma when_same (P : Prop) a b c : P -> when P a b = when P a c. Proof. intro; now rewrite !when_true. Qed.
Lemma ite_ext (P : Prop) a b (Q : Prop) c d : P = Q -> (Q -> a = c) -> (~ Q -> b = d) -> when P a b = when Q c d.
Proof. intros ->; unfold when; destruct excluded_middle_informative; auto. Qed.
Lemma ite_cases (P : Prop) a b : (P -> when P a b = a) /\ (~ P -> when P a b = b).
Proof. split; [apply when_true | apply when_false]. Qed.
Lemma max_cases a b : (a <= b -> Rmax a b = b) /\ (~ a <= b -> Rmax a b = a).
Proof. unfold Rmax; destruct Rle_dec; tauto. Qed.
Lemma min_cases a b : (a <= b -> Rmin a b = a) /\ (~ a <= b -> Rmin a b = b).
Proof. unfold Rmin; destruct Rle_dec; tauto. Qed.
Lemma abs_cases a : (0 <= a -> Rabs a = a) /\ (~ 0 <= a -> Rabs a = - a).
Proof. unfold Rabs; destruct Rcase_abs; lra. Qed.

(* A certificate compares polynomials with 0, multiplies them, and leaves a linear problem to lra. *)
Lemma lt_gap {a b} : a < b -> 0 < b - a. Proof. lra. Qed.
Lemma le_gap {a b} : a <= b -> 0 <= b - a. Proof. lra. Qed.
Lemma eq_gap {a b} : a = b -> b - a = 0. Proof. lra. Qed.
Lemma not_lt_gap {a b} : ~ a < b -> 0 <= a - b. Proof. lra. Qed.
Lemma not_le_gap {a b} : ~ a <= b -> 0 < a - b. Proof. lra. Qed.
Lemma sign_cases a : ~ 0 < a -> ~ 0 < - a -> a <> 0 -> False. Proof. lra. Qed.
Lemma square a : 0 <= a * a. Proof. nra. Qed.
Lemma zero_times m {a} : a = 0 -> m * a = 0. Proof. intros ->; ring. Qed.
Lemma positive_positive {a b} : 0 < a -> 0 < b -> 0 < a * b. Proof. nra. Qed.
Lemma positive_nonnegative {a b} : 0 < a -> 0 <= b -> 0 <= a * b. Proof. nra. Qed.
Lemma nonnegative_positive {a b} : 0 <= a -> 0 < b -> 0 <= a * b. Proof. nra. Qed.
Lemma nonnegative_nonnegative {a b} : 0 <= a -> 0 <= b -> 0 <= a * b. Proof. nra. Qed.
Lemma cancel_positive {a b} : 0 < a -> 0 < a * b -> 0 < b. Proof. nra. Qed.
Lemma cancel_nonnegative {a b} : 0 < a -> 0 <= a * b -> 0 <= b. Proof. nra. Qed.
Lemma cancel_zero {a b} : 0 < a -> a * b = 0 -> b = 0. Proof. nra. Qed.

Lemma div_meaning a b : b <> 0 -> a / b * b = a. Proof. intro; now field. Qed.
Lemma div_split a b : a / b = a * (1 / b). Proof. unfold Rdiv; ring. Qed.
Lemma reciprocal_mul a b : 1 / (a * b) = 1 / a * (1 / b). Proof. unfold Rdiv; rewrite Rinv_mult; ring. Qed.
Lemma pi_range : 3 < PI /\ PI <= 4. Proof. pose proof PI2_3_2; pose proof PI_4; lra. Qed.

(* x is the quotient of a by b. *)
Definition fraction x a b := b <> 0 /\ x * b = a.
Lemma fraction_whole x : fraction x x 1. Proof. split; lra. Qed.
Lemma fraction_neg {x a b} : fraction x a b -> fraction (- x) (- a) b. Proof. intros [? <-]; split; lra. Qed.
Lemma fraction_pow k {x a b} : fraction x a b -> fraction (x ^ k) (a ^ k) (b ^ k).
Proof. intros [? <-]; split; [now apply pow_nonzero | now rewrite Rpow_mult_distr]. Qed.
Lemma fraction_add {x a b y c d} : fraction x a b -> fraction y c d -> fraction (x + y) (a * d + c * b) (b * d).
Proof. intros [? <-] [? <-]; split; [now apply Rmult_integral_contrapositive | ring]. Qed.
Lemma fraction_mul {x a b y c d} : fraction x a b -> fraction y c d -> fraction (x * y) (a * c) (b * d).
Proof. intros [? <-] [? <-]; split; [now apply Rmult_integral_contrapositive | ring]. Qed.
Lemma fraction_div {x a b y c d} : fraction x a b -> fraction y c d -> y <> 0 -> fraction (x / y) (a * d) (b * c).
Proof. intros [? <-] [? <-] ?; split; [auto using Rmult_integral_contrapositive_currified | now field]. Qed.
Lemma fraction_reduce {x a b} : fraction x a b -> forall c d g, a = c * g -> b = d * g -> fraction x c d.
Proof.
  intros [N E] c d g -> ->; apply Rmult_neq_0_reg in N as [? G]; split; auto.
  apply (Rmult_eq_reg_r g); auto; lra.
Qed.
Lemma fraction_zero x y {a b} : fraction (x - y) a b -> a = 0 -> x = y.
Proof. intros [N <-] Z; apply Rmult_integral in Z; lra. Qed.
